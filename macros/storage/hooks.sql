{% macro open_home() %}
    {% if datadiet.uses_home() %}
        {% if invocation_args_dict.get('empty') or invocation_args_dict.get('sample') %}
            {% do exceptions.raise_compiler_error(
                '--empty and --sample are refused: they would release part of a period for good.'
            ) %}
        {% endif %}
        {% set given = dict(invocation_args_dict.get('vars') or {}) %}
        {% for name in call_python('setting_names') if name != 'webrequest_format' %}
            {% do given.update({name: var(name, none)}) %}
        {% endfor %}
        {% do given.update(release_period=release_period(), webrequest_format=webrequest_format()) %}
        {% set patterns = {'secret': datadiet.secret_pattern(), 'special_page': datadiet.special_page_pattern()} %}
        {% do call_python('open', [dict(invocation_args_dict, which=flags.WHICH), given, patterns, builtins.ref, log]) %}
    {% endif %}
{% endmacro %}


{% macro close_home() %}
    {% if datadiet.uses_home() %}
        {% set run = call_python('close', [results | selectattr('status', 'eq', 'error') | list | length]) %}
        {% for note in run.notes if run %}
            {% do log(note, info=true) %}
        {% endfor %}
        {% if run and run.problems %}
            {% do exceptions.raise_compiler_error(run.problems | join('\n')) %}
        {% endif %}
    {% endif %}
{% endmacro %}


{% macro uses_home() %}
    {% do return(
        execute and target.profile_name == 'datadiet' and flags.WHICH in ('run', 'build', 'retry', 'test')
    ) %}
{% endmacro %}


{% macro release_period() %}
    {% do return(var('release_period', none) or ('hour' if var('site') == 'wikimedia' else 'day')) %}
{% endmacro %}


{#- `var()` would take the braces and percent signs of an Apache time format for Jinja. -#}
{% macro webrequest_format() %}
    {% set given = invocation_args_dict.get('vars') or {} %}
    {% do return(given['webrequest_format'] if 'webrequest_format' in given else var('webrequest_format')) %}
{% endmacro %}
