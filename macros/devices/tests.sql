{#-
    Releases of format 1, which have no `counted_from`, counted requests for clients and had no
    share rule. Their family rows, which have no `min_devices` either, had no floor.
-#}
{% test devices_meet_floors(model, dimensions) %}

{%- set row = (['period_start', 'release', 'country_code'] + dimensions) | join(', ') %}

select sum(client_count) as client_count
from (
    select
        {{ row }},
        network,
        count(distinct client_key) + count(case when counted_from is null then 1 end) as client_count,
        sum(uniques_underestimate + uniques_offset) as device_count,
        max({{ datadiet.threshold(var('min_devices'), 'min_devices') }}) as fewest_clients,
        max({{ datadiet.threshold(var('min_ips'), 'min_ips') }}) as fewest_networks,
        min(if(counted_from is null, 1, {{ datadiet.threshold(var('max_ip_share'), 'max_ip_share') }})) as largest_share
    from {{ model }}
    where country_code is not null and (counted_from is not null or min_devices is not null)
    group by {{ row }}, network
) as networks
group by {{ row }}
having
    sum(client_count) < max(fewest_clients)
    or count(network) < max(fewest_networks)
    or cast(max(device_count) as double) / sum(device_count) > cast(min(largest_share) as double)

{% endtest %}


{#- A month outlives the verdicts of its first days, and is then no longer checked. -#}
{% test sites_are_known(model, column_name, period) %}

with verdicts as (
    select period_start, text, shown_as from {{ ref('int_known_text') }} where field = 'project'
)

select 1 as offence
from (
    select distinct period_start, counted_from, {{ column_name }} as site
    from {{ model }}
    where country_code is not null and {{ column_name }} != 'Redacted'
) as shown
semi join verdicts as held on cast(held.period_start as date) = shown.counted_from
anti join verdicts as known
    on
        cast(date_trunc('{{ period }}', known.period_start) as timestamp) = shown.period_start
        and known.shown_as = known.text
        and (known.text = site {%- if column_name == 'project_family' %} or right(known.text, length(site) + 1) = '.' || site{% endif %})

{% endtest %}


{#- What a public mart must equal. Releases of format 1 were exact, and the migration hid their protected countries. -#}
{% macro rounded_recount(release) -%}
    select *, uniques_underestimate + uniques_offset as uniques_estimate
    from (
        select
            period_start,
            project,
            access_method,
            if(count(counted_from) = 0, {{ datadiet.unless_protected('country_code') }}, country_code) as country_code,
            {%- for measure in ['uniques_underestimate', 'uniques_offset'] %}
            sum({{ measure }}) + if(count(counted_from) = 0, 0, 2 - (sum({{ measure }}) + 2) % 5) as {{ measure }}
            {{- ',' if not loop.last }}
            {%- endfor %}
        from {{ release }} as devices
        where country_code is not null
        group by period_start, release, project, access_method, devices.country_code
    ) as rounded
{%- endmacro %}


{#- Ids are recounted while all the visits behind a row are held. Rows of format 1 had no floor. -#}
{% test named_apps_are_common(model, visits) %}

with named as (
    select *, {{ datadiet.threshold(var('min_devices'), 'min_devices') }} as fewest_ids
    from (
        select cast(day as timestamp) as period_start, app_id, verdict, visit_count, id_count, min_devices
        from {{ model }}
    ) as apps
    where app_id != 'Redacted' and verdict = 'passed' and min_devices > 0
),

-- An app with enough ids on the day itself has enough in the week.
doubtful as (
    select period_start as week_end, app_id, visit_count, fewest_ids
    from named
    inner join (
        select period_start, app_id, count(distinct {{ datadiet.quick_key(['device_id']) }}) as day_id_count
        from {{ visits }}
        where device_id is not null
        group by period_start, app_id
    ) as days using (period_start, app_id)
    where day_id_count < fewest_ids
)

select id_count from named where id_count < fewest_ids
union all
select count(distinct device_id) as id_count
from doubtful
inner join {{ visits }} as visits using (app_id)
where visits.period_start between week_end - interval 6 days and week_end
group by week_end, app_id
having count(device_id) = max(visit_count) and count(distinct device_id) < max(fewest_ids)

{% endtest %}
