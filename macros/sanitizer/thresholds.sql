{% macro has_crowd(ip_count, top_ip_views, view_count) -%}
    {{ ip_count }} >= {{ var('min_ips') }}
    {%- if var('max_ip_share') != 1 %}
    and {{ top_ip_views }} <= {{ var('max_ip_share') }} * {{ view_count }}
    {%- endif %}
{%- endmacro %}


{% macro is_public_page(page, is_wikimedia) -%}
    {%- set pattern = var('public_pages', none) -%}
    {%- if pattern is none -%}
        {{ is_wikimedia | lower }}
    {%- else -%}
        {{ matches(page, '^(?:' ~ pattern ~ ')$') if pattern else 'false' }}
    {%- endif -%}
{%- endmacro %}
