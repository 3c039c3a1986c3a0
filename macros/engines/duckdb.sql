{% macro duckdb__literal(text) -%}
    '{{ text | replace("'", "''") }}'
{%- endmacro %}

{% macro duckdb__lower_case(text) -%}
    lower({{ text }})
{%- endmacro %}

{% macro duckdb__matches(text, pattern) -%}
    regexp_matches({{ text }}, {{ datadiet.literal(pattern) }})
{%- endmacro %}

{% macro duckdb__replace_all(text, pattern, replacement) -%}
    regexp_replace({{ text }}, {{ datadiet.literal(pattern) }}, {{ datadiet.literal(replacement) }}, 'g')
{%- endmacro %}

{% macro duckdb__json_fields(text, structure) -%}
    try(json_transform({{ text }}, '{{ tojson(structure) }}'))
{%- endmacro %}

{% macro duckdb__list_item(list, position) -%}
    {{ list }}[{{ position }}]
{%- endmacro %}

{% macro duckdb__comma_joined(list) -%}
    array_to_string({{ list }}, ',')
{%- endmacro %}

{#- `map[key]` copies the value, and takes nearly twice as long. -#}
{% macro duckdb__map_item(map, key) -%}
    map_values({{ map }})[list_position(map_keys({{ map }}), {{ key }})]
{%- endmacro %}

{#-
    DuckDB hashes a text eight bytes at a time, and of two that differ only in the last of each
    eight, one pair in 256 collides. So a text goes in a second time, moved by four bytes.
-#}
{% macro duckdb__hash_key(columns) -%}
    {%- set moved = [] %}
    {%- for column in columns %}
        {%- do moved.append("if(typeof(" ~ column ~ ") = 'VARCHAR', '....' || " ~ column ~ ", null)") %}
    {%- endfor %}
    {{- datadiet.quick_key(columns + moved) }}
{%- endmacro %}

{% macro duckdb__quick_key(columns) -%}
    cast(hash({{ columns | join(', ') }}) >> 1 as bigint)
{%- endmacro %}

{% macro duckdb__parse_time(text, spelling) -%}
    {%- if spelling == 'cookie' -%}
        try_strptime({{ text }}, '%d-%b-%Y')
    {%- elif spelling == 'seconds' -%}
        try(make_timestamp(cast(floor(try_cast({{ text }} as double)) as bigint) * 1000000))
    {%- else -%}
        case
            when ends_with({{ text }}, 'Z') then try_cast({{ text }} as timestamp)
            else try(make_timestamp(epoch_us(coalesce(
                try_cast({{ text }} as timestamptz),
                try_cast(replace(replace({{ text }}, ' +', '+'), ' -', '-') as timestamptz)
            ))))
        end
    {%- endif -%}
{%- endmacro %}

{% macro duckdb__hours_since_1970(moment) -%}
    cast(epoch_us({{ moment }}) // 3600000000 as int)
{%- endmacro %}

{% macro duckdb__hex_to_int(digits) -%}
    cast('0x' || {{ digits }} as bigint)
{%- endmacro %}

{% macro duckdb__one_bit(position) -%}
    (cast(1 as bigint) << ({{ position }}))
{%- endmacro %}

{#- Ephemeral models are marked `not materialized`: reading them twice costs less than keeping them. -#}
{% macro duckdb__write_parquet(rows, folder, layout) -%}
    copy (
        {%- set declared = layout.columns | map('tojson') | join(', ') %}
        select {{ declared ~ ', * exclude (' ~ declared ~ ')' if declared else '*' }}
        {{- ', ' ~ layout.file_key ~ ' as file_key' if layout.file_key }}
        from {{ modules.re.sub('(__dbt__cte__[a-z_]+ as) [(]', '\\1 not materialized (', rows) }}
        {%- if layout.order and not layout.file_key %}
        order by {{ layout.order | join(', ') }}
        {%- endif %}
    ) to {{ datadiet.literal(folder if layout.file_key else folder ~ '/rows.parquet') }} (
        format parquet,
        {%- if layout.file_key %}
        partition_by (file_key),
        {%- if layout.order %}
        order_by ({{ layout.order | join(', ') }}),
        {%- endif %}
        {%- endif %}
        compression {{ layout.compression }},
        {%- if layout.compression == 'zstd' %}
        compression_level 1, {#- On sorted rows it is both faster and smaller than the default. #}
        {%- endif %}
        write_bloom_filter false
    )
{%- endmacro %}

{% macro duckdb__stage_python_rows(rows, folder, layout) -%}
def materialize(rows, session):
    session.register("python_rows", rows)
    session.execute({{ '%r' | format(datadiet.write_parquet(rows, folder, layout)) }})
{%- endmacro %}
