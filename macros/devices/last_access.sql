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
    with days as (
        select
            {%- for column in site %}
            {{ column }} as site_{{ loop.index }},
            {%- endfor %}
            {{ day }} as unlogged_day,
            count({{ last_access }}) as with_ours,
            count(case when not {{ sent_no_cookies }} then 1 end) as with_any
        from {{ all_requests }}
        group by {{ (site + [day]) | join(', ') }}
    ),

    -- If that holds for a whole period, its days without any cookie are no fair sample of it.
    unlogged as (
        select * from (
            select
                *,
                sum(with_ours) over whole_period = 0 and sum(with_any) over whole_period > 0 as never_set
            from days
            window whole_period as (
                partition by {% for _ in site %}site_{{ loop.index }}, {% endfor -%}
                date_trunc('{{ period }}', unlogged_day)
            )
        ) as judged
        where never_set or (with_ours = 0 and with_any > 0)
    ),

    {%- set one_client = ((site or group_by) + client) | unique | list %}
    cookieless as (
        select {{ datadiet.small_side('unlogged') }}
            {{ start }} as period_start
            {%- for column in group_by %},
            {{ column if column in one_client else 'any_value(' ~ column ~ ') as ' ~ column }}
            {%- endfor %}
        from {{ all_requests }}
        {{ if_logged }} and {{ sent_no_cookies }}
        group by {{ ([start] + one_client) | join(', ') }}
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
