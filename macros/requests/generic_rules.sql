{#- What a pageview is on any site. Each value is SQL over the columns of `base_logged_requests`. -#}
{% macro generic_rules() %}
    {% set is_page %}
        resource_kind = 'page' and is_get and status_code in (200, 304, 301, 302, 307)
        and not coalesce({{ matches('purpose', '(?i)prefetch|prerender|preview') }}, false)
    {% endset %}

    {% do return({
        'is_page': is_page,
        'project': "coalesce(" ~ site_name('host') ~ ", 'site')",
        'language_variant': "'-'",
        'access_method': 'if(' ~ matches('user_agent', 'Mobi|Android|iPhone|iPad|Opera Mini') ~ ", 'mobile web', 'desktop')",
        'encoded_title': 'path',
        'page_title': without_index_page('title'),
        'revision_view': 'cast(null as string)',
        'client': ['ip', 'cast(agent_id as string)'],
    }) %}
{% endmacro %}


{#- An address is no name, and may be that of the owner's home. -#}
{% macro site_name(host) -%}
    case when not {{ matches(host, '^[0-9.]+$|^[[]') }} then {{ without_www(host) }} end
{%- endmacro %}


{% macro without_www(host) -%}
    if({{ host }} like 'www.%.%', substr({{ host }}, 5), {{ host }})
{%- endmacro %}


{% macro without_index_page(path) -%}
    {{ replace_if_found(path, '(?i)/(index|default)[.](s?html?|xhtml|php|aspx?|jsp|cfm|cgi)$', '/') }}
{%- endmacro %}


{#- Some servers put a session id into the path, as `;jsessionid=...`. It is a query in all but name. -#}
{% macro without_path_parameters(path) -%}
    if(contains({{ path }}, ';'), {{ replace_all(path, ';[A-Za-z_]+=[^/]*', '') }}, {{ path }})
{%- endmacro %}


{#- Finding a pattern costs much less than replacing it. -#}
{% macro replace_if_found(text, pattern, replacement) -%}
    if({{ matches(text, pattern) }}, {{ replace_all(text, pattern, replacement) }}, {{ text }})
{%- endmacro %}
