from eigenlens._views.drawn.legend_groups import split as split  # TRANSITIONAL
