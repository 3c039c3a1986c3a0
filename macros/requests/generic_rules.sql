{#- What a pageview is on any site. Each value is SQL over the columns of `base_log_fields`. -#}
{% macro generic_rules() %}
    {% set page_suffix = '[.](s?html?|xhtml|php[0-9]?|phtml|aspx?|jspx?|cfm|cgi|do|action)$' %}
    {% set file_suffix = '[.]([a-z][a-z0-9]{0,4}|7z|3gp|webmanifest|geojson|torrent|numbers)$' %}
    {% set not_a_page = '/(feeds?|rss2?|atom)/?$|^/([.]well-known|wp-json)/|/(xmlrpc|wp-cron|admin-ajax)[.]php$' %}

    {% set has_page_path %}
        (not {{ matches('lower(path)', file_suffix) }} or {{ matches('lower(path)', page_suffix) }})
        and not {{ matches('lower(path)', not_a_page) }}
        and not {{ matches('query', '[?&](feed=|(flav|format|output|type)=(rss|atom))') }}
    {% endset %}

    {% set request_kind %}
        case
            when upper(method) != 'GET' or path not like '/%' then 'other'
            when status in ('200', '304') then case
                when content_type is null then if({{ has_page_path }}, 'pageview', 'other')
                when {{ matches('content_type', '(?i)^(text/html|application/xhtml)') }} then 'pageview'
            end
            when status in ('301', '302', '307') then if({{ has_page_path }}, 'redirect', 'other')
        end
    {% endset %}

    {% do return({
        'request_kind': request_kind,
        'project': "coalesce(host, 'site')",
        'language_variant': "'-'",
        'access_method': 'if(' ~ matches('user_agent', 'Mobi|Android|iPhone|iPad|Opera Mini') ~ ", 'mobile web', 'desktop')",
        'encoded_title': 'path',
        'page_title': 'title',
    }) %}
{% endmacro %}
