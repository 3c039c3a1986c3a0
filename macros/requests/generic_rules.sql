{#- What a pageview is on any site. Each value is SQL over the columns of `base_log_fields`. -#}
{% macro generic_rules() %}
    {% set page_suffix = '[.](s?html?|xhtml|php[0-9]?|phtml|aspx?|jspx?|cfm|cgi|do|action)$' %}
    {% set file_suffix = '[.]([a-z][a-z0-9]{0,4}|7z|3gp|webmanifest|geojson|torrent|numbers)$' %}
    {% set not_a_page = '/(feeds?|rss2?|atom)/?$|^/([.]well-known|wp-json)/|/(xmlrpc|wp-cron|admin-ajax)[.]php$' %}

    {% set has_page_path %}
        (not {{ matches(lower_case('path'), file_suffix) }} or {{ matches(lower_case('path'), page_suffix) }})
        and not {{ matches(lower_case('path'), not_a_page) }}
        and not {{ matches('query', '[?&](feed=|(flav|format|output|type)=(rss|atom))') }}
    {% endset %}

    {% set is_candidate %}
        case
            when upper(method) != 'GET' then false
            when status in ('200', '304')
                then coalesce({{ matches('content_type', '(?i)^(text/html|application/xhtml)') }}, true)
            else status in ('301', '302', '307')
        end
    {% endset %}

    {% set is_page %}
        case
            when path not like '/%' then false
            when status in ('200', '304') and content_type is not null then true
            else {{ has_page_path }}
        end
    {% endset %}

    {% do return({
        'is_candidate': is_candidate,
        'is_page': is_page,
        'project': "coalesce(host, 'site')",
        'language_variant': "'-'",
        'access_method': 'if(' ~ matches('user_agent', 'Mobi|Android|iPhone|iPad|Opera Mini') ~ ", 'mobile web', 'desktop')",
        'encoded_title': 'path',
        'page_title': 'title',
    }) %}
{% endmacro %}
