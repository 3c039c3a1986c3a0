{#- Everything that the engines spell differently. Each engine has one file beside this. -#}

{% macro literal(text) %}
    {%- do return(adapter.dispatch('literal', 'datadiet')(text | string)) -%}
{% endmacro %}

{% macro lower_case(text) %}
    {%- do return(adapter.dispatch('lower_case', 'datadiet')(text)) -%}
{% endmacro %}

{% macro matches(text, pattern) %}
    {%- do return(adapter.dispatch('matches', 'datadiet')(text, pattern)) -%}
{% endmacro %}

{% macro replace_all(text, pattern, replacement) %}
    {%- do return(adapter.dispatch('replace_all', 'datadiet')(text, pattern, replacement)) -%}
{% endmacro %}

{% macro json_fields(text, structure) %}
    {%- do return(adapter.dispatch('json_fields', 'datadiet')(text, structure)) -%}
{% endmacro %}

{% macro list_item(list, position) %}
    {%- do return(adapter.dispatch('list_item', 'datadiet')(list, position)) -%}
{% endmacro %}

{% macro comma_joined(list) %}
    {%- do return(adapter.dispatch('comma_joined', 'datadiet')(list)) -%}
{% endmacro %}

{% macro map_item(map, key) %}
    {%- do return(adapter.dispatch('map_item', 'datadiet')(map, datadiet.literal(key))) -%}
{% endmacro %}

{% macro hash_key(columns) %}
    {%- do return(adapter.dispatch('hash_key', 'datadiet')(columns)) -%}
{% endmacro %}

{% macro quick_key(columns) %}
    {%- do return(adapter.dispatch('quick_key', 'datadiet')(columns)) -%}
{% endmacro %}

{% macro digest(text) %}
    {%- do return(datadiet.hex_to_int('substr(md5(' ~ text ~ '), 1, 15)')) -%}
{% endmacro %}

{% macro lasting_key(columns) %}
    {%- set text = 'concat_ws(chr(10), coalesce(' ~ columns | join(', chr(1)), coalesce(') ~ ', chr(1)))' -%}
    {%- do return(datadiet.digest(text)) -%}
{% endmacro %}

{% macro parse_time(text, spelling) %}
    {%- do return(adapter.dispatch('parse_time', 'datadiet')(text, spelling)) -%}
{% endmacro %}

{% macro hours_since_1970(moment) %}
    {%- do return(adapter.dispatch('hours_since_1970', 'datadiet')(moment)) -%}
{% endmacro %}

{% macro hex_to_int(digits) %}
    {%- do return(adapter.dispatch('hex_to_int', 'datadiet')(digits)) -%}
{% endmacro %}

{% macro one_bit(position) %}
    {%- do return(adapter.dispatch('one_bit', 'datadiet')(position)) -%}
{% endmacro %}

{#- Spark would otherwise send all rows of a period or project to one task. DuckDB sees a comment. -#}
{% macro small_side(names) -%}
    /*+ broadcast({{ names }}) */
{%- endmacro %}

{% macro write_parquet(rows, folder, layout) %}
    {%- do return(adapter.dispatch('write_parquet', 'datadiet')(rows, folder | string, layout)) -%}
{% endmacro %}
