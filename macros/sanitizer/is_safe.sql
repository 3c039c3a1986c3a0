{% macro is_safe(ip_count, page_count, top_ip_views, view_count) -%}
    (
        {{ ip_count }} >= {{ var('min_ips') }}
        and {{ page_count }} >= {{ var('min_pages') }}
        and {{ top_ip_views }} <= {{ var('max_ip_share') }} * {{ view_count }}
    )
{%- endmacro %}


{% macro is_public_page(page, site) -%}
    {%- set pattern = var('public_pages', none) -%}
    {%- if pattern is none -%}
        {{ site }} = 'wikimedia'
    {%- else -%}
        {{ matches(page, '^(?:' ~ pattern ~ ')$') if pattern else 'false' }}
    {%- endif -%}
{%- endmacro %}
