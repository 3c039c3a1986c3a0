-- One typed row for each visit, whatever its format, stored once however often it is read.
{%- set fields = ['device_id', 'app_id', 'visited_at'] %}
{%- set missing = "('', '-', 'na', 'n/a', '#n/a', 'nan', 'none', 'null', 'unknown', "
    ~ literal('\\n') ~ ')' %}

with json_rows as (

    select
        batch,
        source_id,
        {{ json_fields('line', dict.fromkeys(fields, 'string')) }} as f
    from {{ source('inputs', 'visit_json_lines') }}

),

visits as (

    {% for table in ['visit_csv_rows', 'visit_parquet_rows'] %}
        select
            batch,
            source_id,
            {{ fields | join(', ') }}
        from {{ source('inputs', table) }}
        where concat_ws('', {{ fields | join(', ') }}) != ''
        union all
    {% endfor %}
    select
        batch,
        source_id,
        {{ 'f.' ~ fields | join(', f.') }}
    from json_rows

),

-- NUL bytes are what a crash, or a field of fixed width, leaves around a value.
without_nuls as (

    select
        {% for field in fields -%}
            if(contains({{ field }}, chr(0)), replace({{ field }}, chr(0), ''), {{ field }})
                as {{ field }},
        {% endfor -%}
        batch,
        source_id
    from visits

),

trimmed as (

    select
        batch,
        source_id,
        {{ lower_case(unpadded('device_id')) }} as device_id,
        {{ lower_case(unpadded('app_id')) }} as app_id,
        {{ unpadded('visited_at') }} as time_text
    from without_nuls

),

typed as (

    select
        *,
        {{ visit_time('time_text') }} as visited_at
    from trimmed

),

judged as (

    select
        *,
        coalesce({{ is_plausible_time('visited_at') }} and app_id not in {{ missing }}, false)
            as is_readable,
        device_id not in {{ missing }} and not {{ matches('device_id', '^[0-]+$') }} as has_id
    from typed

)

select
    batch,
    source_id,
    cast(null as string) as line_id,
    case when is_readable then date_trunc('day', visited_at) end as period_start,
    case when is_readable and has_id then device_id end as device_id,
    case when is_readable then app_id end as app_id,
    case when is_readable then visited_at end as visited_at
from judged
