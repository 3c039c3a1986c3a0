{#- The devices of each project, with the country that they are published under. -#}
{% macro project_devices(period, release_model) -%}
    {%- set row = 'period_start, project, access_method' -%}
    {%- set meets_floors -%}
        sum(uniques_underestimate + uniques_offset) >= {{ var('min_devices') }}
        and count(distinct {{ hash_key(['ip']) }}) >= {{ var('min_ips') }}
    {%- endset -%}

    with devices as (
        {{ counted_devices(
            ref('int_device_requests'), period, ['project', 'access_method', 'country_code', 'ip'],
            client=['host_client_key'], site=['project'], requested_at='requested_in',
            earlier=source('history', 'counted_requests')
        ) }}
    ),

    large_countries as (
        select {{ row }}, country_code, country_code as shown_code
        from devices
        group by {{ row }}, country_code
        having {{ meets_floors }}
    ),

    large_pools as (
        select {{ small_side('large_countries') }} {{ row }}, 'Redacted' as pooled_code
        from devices
        anti join large_countries using ({{ row }}, country_code)
        group by {{ row }}
        having {{ meets_floors }}
    )

    select {{ small_side('large_countries, large_pools') }}
        {{ row }},
        coalesce(shown_code, pooled_code) as country_code,
        {{ release_number(release_model) }} as release,
        ip,
        uniques_underestimate,
        uniques_offset,
        cast({{ var('min_devices') }} as int) as min_devices,
        cast({{ var('min_ips') }} as int) as min_ips
    from devices
    left join large_countries using ({{ row }}, country_code)
    left join large_pools using ({{ row }})
{%- endmacro %}


{% macro family_devices(period) -%}
    {{ unique_devices(
        ref('int_device_requests'), period, ['project_family', 'country_code'],
        client=['family_client_key'], site=['project_family'], requested_at='requested_in',
        earlier=source('history', 'counted_requests'), weight='request_count',
        last_access='last_access_global', sent_no_cookies='family_sent_no_cookies'
    ) }}
{%- endmacro %}


{% macro published_devices(release) -%}
    {{ sum_devices(
        '(select * from ' ~ release ~ ' where country_code is not null) as published',
        ['project', 'access_method', 'country_code']
    ) }}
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
