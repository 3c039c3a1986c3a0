{#-
    On each request, the fields from the geo database and those from the user agent travel as one
    text each. Twelve columns take much longer to write, join and hash than two.
-#}
{% macro packed_fields(pack) %}
    {% do return(request_fields().items() | selectattr('1.pack', 'eq', pack) | map('first') | list) %}
{% endmacro %}


{% macro packed(pack, is_known=true, prefix='') -%}
    concat_ws(
        chr(31)
        {%- for field in packed_fields(pack) -%}
            , {{ 'coalesce(' ~ prefix ~ field ~ ', ' ~ missing_value(pack) ~ ')' if is_known else missing_value(pack) }}
        {%- endfor -%}
    )
{%- endmacro %}


{#- Software that was stored before a field was added ends without it. -#}
{% macro unpacked(pack, field) -%}
    {%- set position = packed_fields(pack).index(field) + 1 -%}
    {%- set first = 'left(' ~ pack ~ ', instr(' ~ pack ~ ', chr(31)) - 1)' -%}
    {%- set value = first if position == 1 and pack == 'geography' else 'split_part(' ~ pack ~ ', chr(31), ' ~ position ~ ')' -%}
    {{ value if pack == 'geography' else 'coalesce(nullif(' ~ value ~ ", ''), " ~ missing_value(pack) ~ ')' }}
{%- endmacro %}


{% macro missing_value(pack) %}
    {% do return("'Unknown'" if pack == 'geography' else "'-'") %}
{% endmacro %}


{% macro page_request_columns() %}
    {% do return([
        'period_start', 'hour_start', 'batch', 'requested_at', 'request_kind', 'ip', 'user_agent', 'page_title',
        'project', 'language_variant', 'access_method', 'zero_carrier', 'last_access',
        'last_access_global', 'sent_no_cookies', 'host', 'accept_language', 'app_install_id',
        'referer_name', 'campaign',
    ]) %}
{% endmacro %}
