{#- Both give the same keys. `is_page` holds for a pageview and for a redirect to one. -#}
{% macro site_rules() %}
    {% do return(wikimedia_rules() if var('site') == 'wikimedia' else generic_rules()) %}
{% endmacro %}
