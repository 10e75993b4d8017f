kestrel_library(kestrel_widgets_flight QT
    PUBLIC kestrel_widgets kestrel_flight
    PRIVATE VTK::RenderingCore VTK::FiltersSources VTK::FiltersCore VTK::FiltersGeneral)
# moc needs nothing of core, so these compile beside it.
set_target_properties(kestrel_widgets_flight PROPERTIES AUTOGEN_ORIGIN_DEPENDS OFF)
