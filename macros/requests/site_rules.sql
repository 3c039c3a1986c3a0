{#-
    A request is a pageview, or a redirect to one, if `is_candidate` and `is_page` both hold. The
    first is cheap and sees no URL, so that most requests need none taken apart.
-#}
{% macro site_rules() %}
    {% do return(wikimedia_rules() if var('site') == 'wikimedia' else generic_rules()) %}
{% endmacro %}
