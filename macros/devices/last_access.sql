{#- The last-access count, for any period and grouping. It is plain SQL, for any project. -#}
{% macro unique_devices(requests, period, group_by=[]) %}
    {{- datadiet.sum_devices(
        '(' ~ datadiet.counted_devices(requests, period, group_by, **kwargs) ~ ') as counted', group_by
    ) -}}
{% endmacro %}


{% macro sum_devices(counted, group_by) -%}
    select
        {{ (['period_start'] + group_by) | join(', ') }},
        cast(sum(uniques_underestimate) as bigint) as uniques_underestimate,
        cast(sum(uniques_offset) as bigint) as uniques_offset,
        cast(sum(uniques_underestimate + uniques_offset) as bigint) as uniques_estimate
    from {{ counted }}
    group by {{ (['period_start'] + group_by) | join(', ') }}
{%- endmacro %}


{% macro counted_devices(
    requests, period, group_by=[], client=['ip', 'user_agent'], site=[], earlier=none, weight='1',
    requested_at='requested_at', last_access='last_access', sent_no_cookies='sent_no_cookies'
) -%}
    {%- set start = "cast(date_trunc('" ~ period ~ "', " ~ requested_at ~ ") as timestamp)" -%}
    {%- set day = 'cast(' ~ requested_at ~ ' as date)' -%}
    {%- set groups = (['period_start'] + group_by) | join(', ') -%}
    {%- set read = (group_by + client + site + [requested_at, last_access, sent_no_cookies]) | unique | join(', ') -%}

    {#- A client that an earlier count has seen has more than one request here, and cannot count. -#}
    {%- set all_requests -%}
        (
            select {{ read }}, 1 as times_seen from {{ requests }}
            {%- if earlier %}
            union all
            select {{ read }}, 2 as times_seen from {{ earlier }}
            {%- endif %}
        ) as all_requests
    {%- endset -%}

    {%- set if_logged -%}
        left join unlogged
            on unlogged.unlogged_day = {{ day }}
            {%- for column in site %}
            and unlogged.site_{{ loop.index }} is not distinct from {{ column }}
            {%- endfor %}
        where unlogged.unlogged_day is null
    {%- endset -%}

    -- Where cookies are sent all day and ours is never among them, it is not set or not logged.
    -- Every request would then look like a new device.
    with unlogged as (
        select
            {%- for column in site %}
            {{ column }} as site_{{ loop.index }},
            {%- endfor %}
            {{ day }} as unlogged_day
        from {{ all_requests }}
        group by {{ (site + [day]) | join(', ') }}
        having count({{ last_access }}) = 0 and min(case when {{ sent_no_cookies }} then 1 when not {{ sent_no_cookies }} then 0 end) = 0
    ),

    cookieless as (
        select {{ datadiet.small_side('unlogged') }}
            {{ ([start ~ ' as period_start'] + group_by) | join(', ') }}
        from {{ all_requests }}
        {{ if_logged }} and {{ sent_no_cookies }}
        group by {{ ([start] + group_by + client) | unique | join(', ') }}
        having sum(times_seen) = 1
    )

    select {{ datadiet.small_side('unlogged') }}
        {{ ([start ~ ' as period_start'] + group_by) | join(', ') }},
        cast({{ weight }} as bigint) as uniques_underestimate,
        cast(0 as bigint) as uniques_offset
    from {{ requests }}
    {{ if_logged }}
        and coalesce({{ last_access }} < cast({{ start }} as date), not {{ sent_no_cookies }})
    union all
    select {{ groups }}, cast(0 as bigint) as uniques_underestimate, cast(1 as bigint) as uniques_offset
    from cookieless
{%- endmacro %}
