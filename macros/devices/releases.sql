{#- The devices of each project, by the host's cookie. They are public, so protected countries pool. -#}
{% macro project_devices(period, release_model) -%}
    {{ device_release(
        period, release_model, ['project', 'access_method'], site_of_project='text',
        client='host_client_key', last_access='last_access', sent_no_cookies='sent_no_cookies',
        weight='request_count', country=unless_protected('country_code')
    ) }}
{%- endmacro %}


{#-
    The devices of each family, by the global cookie. A request without it, but with the host's
    cookie of that very day, has no client: its device came earlier that day, and counted then.
-#}
{% macro family_devices(period, release_model) -%}
    {{ device_release(
        period, release_model, ['project_family'], site_of_project=project_family('text'),
        client='family_client_key', last_access='last_access_global', sent_no_cookies='family_sent_no_cookies',
        weight='if(last_access_global is null and client_key is null, 0, request_count)', country='country_code'
    ) }}
{%- endmacro %}


{#- One row for each device counted, with the site and country that it is shown under. -#}
{% macro device_release(
    period, release_model, dimensions, site_of_project, client, last_access, sent_no_cookies, weight, country
) -%}
    {%- set site = dimensions[0] -%}
    {%- set row = ['period_start'] + dimensions -%}
    {%- set columns = dimensions + ['country_code', 'network', 'client_key'] -%}
    {%- set start = "cast(date_trunc('" ~ period ~ "', requested_in) as timestamp)" -%}

    -- The verdicts on projects commit with the pageviews.
    -- depends_on: {{ ref('int_released_views') }}

    -- A month is counted from the first day of its logs: a cookie of an earlier day is as good as one
    -- of last month. Supplements keep to the day of the first release, or devices would count twice.
    with first_days as (
        select
            period_start,
            {{ site }},
            coalesce(released_from, logged_from) as counted_from
        from (
            select {{ start }} as period_start, {{ site }}, cast(min(requested_in) as date) as logged_from
            from {{ ref('int_device_requests') }}
            where {{ sent_no_cookies }} is not null
            group by {{ start }}, {{ site }}
        ) as logged
        left join (
            select period_start, {{ site }}, min(coalesce(counted_from, cast(period_start as date))) as released_from
            from {{ source('history', release_model) }}
            group by period_start, {{ site }}
        ) as released using (period_start, {{ site }})
    ),

    {%- set requests %}
        (
            select {{ small_side('first_days') }}
                logged.{{ (columns + [client, sent_no_cookies]) | join(', logged.') }},
                requested_in,
                request_count,
                if({{ last_access }} < counted_from, date '1970-01-01', {{ last_access }}) as {{ last_access }}
            from {{ ref('int_device_requests') }} as logged
            inner join first_days on first_days.period_start = {{ start }} and first_days.{{ site }} = logged.{{ site }}
            where requested_in >= counted_from
        ) as requests
    {%- endset %}

    counted as (
        {{ counted_devices(
            requests, period, columns, client=[client], site=[site], requested_at='requested_in',
            earlier=source('history', 'counted_requests'), weight=weight,
            last_access=last_access, sent_no_cookies=sent_no_cookies
        ) }}
    ),

    sites as (
        select period_start, {{ site }}, counted_from, if(is_known, {{ site }}, 'Redacted') as shown_site
        from first_days
        left join (
            select distinct
                cast(date_trunc('{{ period }}', period_start) as timestamp) as period_start,
                {{ site_of_project }} as {{ site }},
                true as is_known
            from {{ known_text('project') }} as projects
            where shown_as = text
        ) as known using (period_start, {{ site }})
    ),

    devices as (
        select {{ small_side('sites') }}
            period_start,
            shown_site as {{ dimensions | join(', ') }},
            {{ country }} as country_code,
            network,
            client_key,
            uniques_underestimate,
            uniques_offset,
            counted_from
        from counted
        inner join sites using (period_start, {{ site }})
        where uniques_underestimate + uniques_offset > 0
    ),

    large_countries as (
        select *, country_code as shown_code
        from ({{ rows_over_floors('devices', row + ['country_code']) }}) as large
        where country_code != 'Redacted'
    ),

    pooled as (
        select {{ small_side('large_countries') }} * from devices
        anti join large_countries using ({{ row | join(', ') }}, country_code)
    ),

    large_pools as (
        select *, 'Redacted' as pooled_code from ({{ rows_over_floors('pooled', row) }}) as large
    )

    select {{ small_side('large_countries, large_pools') }}
        {{ row | join(', ') }},
        coalesce(shown_code, pooled_code) as country_code,
        {{ release_number(release_model) }} as release,
        network,
        client_key,
        uniques_underestimate,
        uniques_offset,
        counted_from,
        cast({{ var('min_devices') }} as int) as min_devices,
        cast({{ var('min_ips') }} as int) as min_ips,
        cast({{ var('max_ip_share') }} as double) as max_ip_share
    from devices
    left join large_countries using ({{ row | join(', ') }}, country_code)
    left join large_pools using ({{ row | join(', ') }})
{%- endmacro %}


{#- Each network has a client of its own, so only rows with few networks need their clients counted. -#}
{% macro rows_over_floors(devices, row) -%}
    {%- set row = row | join(', ') -%}
    with crowds as (
        select {{ row }}, count(network) as network_count
        from (
            select {{ row }}, network, sum(uniques_underestimate + uniques_offset) as device_count
            from {{ devices }}
            group by all
        ) as networks
        group by {{ row }}
        having {{ has_crowd('count(network)', 'max(device_count)', 'sum(device_count)') }}
    ),

    few_networks as (
        select {{ row }} from crowds where network_count < {{ var('min_devices') }}
    )

    select {{ row }} from crowds where network_count >= {{ var('min_devices') }}
    union all
    select {{ small_side('few_networks') }} {{ row }}
    from {{ devices }}
    semi join few_networks using ({{ row }})
    group by {{ row }}
    having count(distinct client_key) >= {{ var('min_devices') }}
{%- endmacro %}


{#- The sums of a release's shown rows. Each release is rounded alone, as published rows never change. -#}
{% macro shown_devices(release, dimensions, rounded_to=1) -%}
    {%- set row = (['period_start'] + dimensions + ['country_code']) | join(', ') -%}
    select
        {{ row }},
        uniques_underestimate,
        uniques_offset,
        uniques_underestimate + uniques_offset as uniques_estimate
    from (
        select
            {{ row }},
            {%- for measure in ['uniques_underestimate', 'uniques_offset'] %}
            cast({{ rounded_to }} * round(sum({{ measure }}) / {{ rounded_to }}) as bigint) as {{ measure }}
            {{- ',' if not loop.last }}
            {%- endfor %}
        from {{ release }}
        where country_code is not null
        group by {{ row }}, release
    ) as sums
{%- endmacro %}


{#- `wikipedia` for en.wikipedia; elsewhere the domain that one can register, such as example.co.uk. -#}
{% macro project_family(project) -%}
    {%- if var('site') == 'wikimedia' -%}
        split_part({{ project }}, '.', -1)
    {%- else -%}
        coalesce(nullif(regexp_extract(
            {{ project }}, '[^.]+[.]((ac|co|com|edu|go|gov|ne|net|or|org)[.][a-z]{2}|[a-z][^.]*)$', 0
        ), ''), {{ project }})
    {%- endif -%}
{%- endmacro %}
