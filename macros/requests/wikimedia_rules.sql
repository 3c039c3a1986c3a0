{#- Wikimedia's pageview definition. Each value is SQL over the columns of `base_logged_requests`. -#}
{% macro wikimedia_rules() %}
    {% set html = [] %}
    {% for charset in ['utf-8', 'UTF-8', 'iso-8859-1', 'ISO-8859-1'] %}
        {% do html.append("'text/html; charset=" ~ charset ~ "'") %}
    {% endfor %}
    {% set is_html = "content_type in ('text/html', " ~ html | join(', ') ~ ')' %}
    {% set is_app = "contains(user_agent, 'WikipediaApp')" %}

    {% set is_candidate %}
        case
            when status_code in (200, 304) then {{ is_html }} or {{ is_app }}
            when status_code in (301, 302, 307) then coalesce({{ is_html }}, true)
        end
    {% endset %}

    {% set language_variant %}
        case
            when path like '/wiki/%' then 'default'
            when {{ matches('path', '^/+w/+api[.]php') }} then '-'
            else coalesce(
                nullif(regexp_extract(path, '^/+view/+([^/]+)/', 1), ''),
                nullif(regexp_extract(path, '^/+([^/]*-[^/]*)/', 1), ''),
                'default'
            )
        end
    {% endset %}

    {% set access_method %}
        case
            when {{ matches('user_agent', 'WikipediaApp|Wikipedia/5[.]0.') }} then 'mobile app'
            when {{ analytics_value('ismobile') }} = '1' then 'mobile web'
            when {{ matches('host', '(^|[.])(m|zero|wap|mobile)[.]') }} then 'mobile web'
            else 'desktop'
        end
    {% endset %}

    {% set page_title %}
        case
            when title = '' or {{ matches('title', '[#<>\\[\\]{}|\\x00-\\x1f\\x7f]') }} then '-'
            when bit_length(title) > 8 * 512 then '-'
            when {{ is_special_subpage('title', analytics_value('special'), analytics_value('ns')) }}
                then replace(split_part(title, '/', 1), ' ', '_')
            else coalesce(replace(title, ' ', '_'), '-')
        end
    {% endset %}

    {% set revision_view %}
        case
            when query = '' then null
            when {{ matches('query', '[?&]diff=') }} then 'diff'
            when contains(query, 'action=history') then 'history'
        end
    {% endset %}

    {% do return({
        'is_page': 'case when ' ~ is_candidate ~ ' then ' ~ is_wikimedia_page(is_app) ~ ' end',
        'project': wikimedia_project('host'),
        'language_variant': language_variant,
        'access_method': access_method,
        'encoded_title': wikimedia_title(),
        'page_title': page_title,
        'revision_view': revision_view,
        'client': ['ip', 'left(user_agent, 200)', 'accept_language', "split_part(project, '.', -1)", 'app_install_id'],
    }) %}
{% endmacro %}


{% macro is_wikimedia_page(is_app) %}
    {% set page_path = '^/(wiki|w|view|v|sr|sr-ec|sr-el|zh|zh-(cn|hans|hant|hk|mo|my|sg|tw))/' %}
    case
        when not coalesce({{ is_wikimedia_host() }}, false) then false
        when {{ analytics_value('preview') }} = '1' or {{ analytics_value('debug') }} = '1' then false
        when
            {{ matches('x_analytics', ';(preview|debug|special)=[^;]') }}
            and coalesce({{ lower_case(analytics_value('special')) }}, '')
            not in ('search', 'recentchanges', 'version', 'viewobject', 'allevents')
            then false
        when {{ is_app }} then {{ analytics_value('pageview') }} = '1'
        else
            not contains(path, 'api.php')
            and ({{ matches('path', page_path) }} or {{ matches('query', '[?](curid|oldid|title|search)=') }})
            and not contains(query, 'action=edit')
            and not contains(query, 'action=submit')
    end
{% endmacro %}


{#-
    What follows the name of a special page is the reader's own text, such as the words of a search.
    MediaWiki flags such a page in every language. For logs without the flags, the commonest names follow.
-#}
{% macro is_special_subpage(title, special, namespace) -%}
    case
        when contains({{ title }}, '/')
            then {{ special }} is not null or {{ namespace }} = '-1'
                or {{ matches(title, special_page_pattern()) }}
    end
{%- endmacro %}


{% macro special_page_pattern() -%}
    {%- set names = 'special|spezial|spécial|especial|speciale|speciaal|specjalna|speciální|speciális|spesial|toiminnot'
        ~ '|özel|istimewa|đặc[_ ]biệt|служебная|спеціальна|ειδικό|מיוחד|خاص|ویژه|विशेष|พิเศษ|特別|特殊|특수' -%}
    {%- do return('(?i)^[_ :]*(' ~ names ~ ')[_ ]*:') -%}
{%- endmacro %}


{% macro is_wikimedia_host() %}
    {% set by_language = 'wik(ipedia|ibooks|inews|iquote|isource|tionary|iversity|ivoyage)[.]org$' %}
    {% set single = '(wikidata|mediawiki|wikifunctions|wikimediafoundation)[.]org$' %}
    {% set named = 'advisory|commons|foundation|incubator|meta|outreach|species|strategy|usability|wikimania|wikitech' %}
    case
        when {{ matches('host', '^([a-z][a-z0-9_-]*[.])*' ~ by_language) }}
            then not {{ matches('host', '(^|[.])(www|donate|arbcom|sysop)') }}
        when {{ matches('host', '^([a-z0-9_-]+[.])*' ~ single) }}
            then not {{ matches('host', '(^|[.])(test|query)') }}
        else
            {{ matches('host', '^(' ~ named ~ '|[a-z]{2,3})[.]((m|mobile|wap|zero)[.])?wikimedia[.]org$') }}
            and host not like 'doc.%'
    end
{% endmacro %}


{% macro wikimedia_project(host) %}
    case
        when not {{ matches(host, '^[^.]+([.][^.]+){1,4}$') }} then '-'
        when {{ matches(host, '^[^.]+[.][^.]+$|^(m|mobile|wap|zero|www|download)[.]') }}
            then split_part({{ host }}, '.', -2)
        else split_part({{ host }}, '.', 1) || '.' || split_part({{ host }}, '.', -2)
    end
{% endmacro %}


{#- The title as the URL spells it: from a parameter, or from the path. -#}
{% macro wikimedia_title() %}
    {% set path = replace_all('path', '//+', '/') %}
    {% set rest = '/api/rest_v1/page/(?:mobile-sections-lead|mobile-sections|mobile-html)/' %}
    {% set path_title %}
        coalesce(
            {%- for prefix in ['^' ~ rest, '/wiki/', '/w/index[.]php/', '/w/', '^/view/[^/]+/'] %}
            nullif(regexp_extract({{ path }}, '{{ prefix }}(.*)', 1), ''),
            {%- endfor %}
            regexp_extract({{ path }}, '^/[^/]*/(.*)', 1)
        )
    {% endset %}
    case
        when query = '' and path like '/wiki/%' and not contains(path, '//') and not contains(path, 'index.')
            then substr(path, 7)
        when {{ matches('query', '[?&]title=[^&]') }}
            then replace(regexp_extract(query, '[?&]title=([^&]+)', 1), '+', '_')
        when
            (contains(path, '/wiki/') and not contains(path, 'index.'))
            or {{ matches(path, '/w/index[.]php/|^' ~ rest) }}
            then {{ path_title }}
        when {{ matches('query', '[?&]page=[^&]') }}
            then replace(regexp_extract(query, '[?&]page=([^&]+)', 1), '+', '_')
        when not contains(path, 'index.') then {{ path_title }}
    end
{% endmacro %}
