file(GLOB sources CONFIGURE_DEPENDS *.cpp)
