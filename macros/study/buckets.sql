{#- Every pageview that is held, released or not, less the IPs that are wrong by today's settings. -#}
{% macro study_views() %}
    select
        {{ hash_key(key_columns('place') + key_columns('client')) }} as fingerprint_key,
        network,
        project,
        page_title
    from {{ ref('int_page_requests') }} as requests
    anti join ({{ wrong_ips(ref('stg_webrequests')) }}) as wrong using (hour_start, ip)
    where
        request_kind = 'pageview'
        {%- if var('study_full_geography', false) %}
        and agent_type = 'user'
        {%- for field in ['continent', 'country', 'subdivision', 'city'] %}
        and {{ unpacked('geography', field) }} not in ('Unknown', '--', '-')
        {%- endfor %}
        {%- endif %}
{% endmacro %}


{% macro count_study_buckets() %}
    with views as (
        select
            fingerprint_key,
            {{ hash_key(['network']) }} as network_key,
            {{ hash_key(['page_title']) }} as page_key,
            1 as view_count
        from ({{ study_views() }}) as study_views
    )
    select fingerprint_key, network_count as ip_count, top_network_views as top_ip_views, view_count, page_count
    from ({{ bucket_counts('views', 'fingerprint_key') }}) as counts
{% endmacro %}


{#- `datadiet study` counts the buckets once, and names that table in `study_buckets_table`. -#}
{% macro study_buckets() %}
    {%- set counted = '(' ~ count_study_buckets() ~ ')' %}
    select * from {{ var('study_buckets_table', counted) }} as counted
{% endmacro %}


{% macro refuse_dbt_show() %}
    {%- if execute and flags.WHICH == 'show' %}
        {% do exceptions.raise_compiler_error(
            'These rows are personal, and `dbt show` copies rows into its log. Use `datadiet study`.'
        ) %}
    {% endif -%}
{% endmacro %}
