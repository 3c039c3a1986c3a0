{% macro has_crowd(network_count, top_network_views, view_count) -%}
    {{ network_count }} >= {{ var('min_ips') }}
    {%- if var('max_ip_share') != 1 %}
    and {{ top_network_views }} <= {{ var('max_ip_share') }} * {{ view_count }}
    {%- endif %}
{%- endmacro %}
