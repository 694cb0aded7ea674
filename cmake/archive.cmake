# What `cpack` makes.

set(CPACK_GENERATOR TGZ)
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_IGNORE_FILES "^${PROJECT_SOURCE_DIR}/(build[^/]*|[.]git|[.]deps|[.]cache)(/|$)")
set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
