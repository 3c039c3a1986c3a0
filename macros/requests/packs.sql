{#-
    On each request, the fields from the geo database and those from the user agent travel as one
    text each. Twelve columns take much longer to write, join and hash than two.
-#}
{% macro packed_fields(pack) %}
    {% do return({
        'geography': ['country_code', 'continent', 'country', 'subdivision', 'city'],
        'software': [
            'os_family', 'os_major', 'os_minor', 'browser_family', 'browser_major', 'app_version',
            'device_family',
        ],
    }[pack]) %}
{% endmacro %}


{% macro packed(pack, is_known=true) -%}
    {%- set missing = "'Unknown'" if pack == 'geography' else "'-'" -%}
    concat_ws(
        chr(31)
        {%- for field in packed_fields(pack) -%}
            , {{ 'coalesce(' ~ field ~ ', ' ~ missing ~ ')' if is_known else missing }}
        {%- endfor -%}
    )
{%- endmacro %}


{% macro unpacked(pack, field) -%}
    split_part({{ pack }}, chr(31), {{ packed_fields(pack).index(field) + 1 }})
{%- endmacro %}


{% macro page_request_columns() %}
    {% do return([
        'period_start', 'hour_start', 'batch', 'request_kind', 'ip', 'user_agent', 'page_title',
        'project', 'language_variant', 'access_method', 'zero_carrier', 'last_access',
        'last_access_global', 'sent_no_cookies', 'host', 'accept_language', 'app_install_id',
    ]) %}
{% endmacro %}
