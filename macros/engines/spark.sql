{% macro spark__literal(text) -%}
    '{{ text | replace('\\', '\\\\') | replace("'", "\\'") }}'
{%- endmacro %}

{#- Spark would make two characters of `İ`, and another letter of a `Σ` that ends a word. -#}
{% macro spark__lower_case(text) -%}
    lower(translate({{ text }}, 'İΣ', 'iσ'))
{%- endmacro %}

{% macro spark__matches(text, pattern) -%}
    regexp_like({{ text }}, {{ datadiet.spark_pattern(pattern) }})
{%- endmacro %}

{% macro spark__replace_all(text, pattern, replacement) -%}
    {%- set java = replacement | replace('\\', '\\\\') | replace('$', '\\$') -%}
    regexp_replace({{ text }}, {{ datadiet.spark_pattern(pattern) }}, {{ datadiet.literal(java) }})
{%- endmacro %}

{% macro spark__json_fields(text, structure) -%}
    from_json({{ text }}, {{ datadiet.literal(spark_type(structure)) }}, map('allowSingleQuotes', 'false'))
{%- endmacro %}

{% macro spark__list_item(list, position) -%}
    try_element_at({{ list }}, {{ position }})
{%- endmacro %}

{% macro spark__comma_joined(list) -%}
    array_join({{ list }}, ',')
{%- endmacro %}

{% macro spark__map_item(map, key) -%}
    {{ map }}[{{ key }}]
{%- endmacro %}

{#- Spark's hash skips a NULL, which would give (a, NULL) and (NULL, a) one key. -#}
{% macro spark__hash_key(columns) -%}
    shiftrightunsigned(xxhash64(
        {%- for column in columns %}{{ column }}, isnull({{ column }}){{ ', ' if not loop.last }}{% endfor -%}
    ), 1)
{%- endmacro %}

{% macro spark__quick_key(columns) -%}
    {{ datadiet.hash_key(columns) }}
{%- endmacro %}

{% macro spark__parse_time(text, spelling) -%}
    {%- if spelling == 'cookie' -%}
        try_to_timestamp({{ text }}, 'd-MMM-yyyy')
    {%- elif spelling == 'seconds' -%}
        case
            when abs(try_cast({{ text }} as double)) < 9e12
                then cast(timestamp_seconds(floor(try_cast({{ text }} as double))) as timestamp)
        end
    {%- else -%}
        {#- Spark would also read a bare year, a bare time, an hour alone and an offset of one digit. -#}
        {%- set readable = '^ *[0-9]+[-/][0-9]+[-/][0-9](?!.*([T ][0-9]+|:[0-9.]+ ?[+-][0-9])$)' -%}
        {#- It needs dashes in the date, seconds before a zone, and a zone in capitals. -#}
        {%- set dashed = 'regexp_replace(' ~ text ~ ", '^( *[0-9]+)/([0-9]+)/', '$1-$2-')" -%}
        {%- set to_the_second = 'regexp_replace(' ~ dashed ~ ", '^([^:]*:[0-9]+)(?![0-9:.])', '$1:00')" -%}
        {%- set respelled = 'regexp_replace(' ~ to_the_second ~ ", '(?i) utc$', 'Z')" -%}
        case when regexp_like({{ text }}, '{{ readable }}') then cast(coalesce(
            try_cast({{ text }} as timestamp_ltz),
            try_cast({{ respelled }} as timestamp_ltz),
            try_cast(replace({{ respelled }}, '24:00:00', '00:00:00') as timestamp_ltz) + interval 24 hours
        ) as timestamp) end
    {%- endif -%}
{%- endmacro %}

{% macro spark__hours_since_1970(moment) -%}
    cast(unix_seconds(cast({{ moment }} as timestamp_ltz)) div 3600 as int)
{%- endmacro %}

{% macro spark__hex_to_int(digits) -%}
    cast(conv({{ digits }}, 16, 10) as bigint)
{%- endmacro %}

{% macro spark__one_bit(position) -%}
    shiftleft(cast(1 as bigint), cast({{ position }} as int))
{%- endmacro %}

{#- Spark's SQL cannot write a folder for each period without a catalog, so the adapter writes. -#}
{% macro spark__write_parquet(rows, folder, layout) -%}
    {%- do adapter.write_parquet(rows, folder, layout) -%}
    values ('written')
{%- endmacro %}

{% macro spark__stage_python_rows(rows, folder, layout) -%}
frame = engine.view(model(dbtObj(engine.table), engine.session))
engine.write(engine.table({{ '%r' | format(rows) }}.replace("python_rows", frame)), {{ '%r' | format(folder | string) }}, {{ layout }})
{%- endmacro %}

{% macro spark_pattern(pattern) -%}
    {{ datadiet.literal(adapter.java_pattern(pattern) if adapter.java_pattern is defined else pattern) }}
{%- endmacro %}

{% macro spark_type(structure) -%}
    {%- if structure is mapping -%}
        struct<
        {%- for name, inner in structure.items() -%}
            `{{ name | replace('`', '``') }}`: {{ datadiet.spark_type(inner) }}{{ ', ' if not loop.last }}
        {%- endfor -%}
        >
    {%- elif structure is string -%}
        {{ structure }}
    {%- else -%}
        array<{{ datadiet.spark_type(structure[0]) }}>
    {%- endif -%}
{%- endmacro %}

{#- dbt starts with one of these two, but only on the adapter that `datadiet` has not set up. -#}
{% macro spark__list_schemas(database) %}
    {% do exceptions.raise_compiler_error(
        'On Spark, use `datadiet run --target spark` and `datadiet test --target spark`, not dbt itself.'
    ) %}
{% endmacro %}

{% macro spark__list_relations_without_caching(relation) %}
    {% do spark__list_schemas(none) %}
{% endmacro %}
