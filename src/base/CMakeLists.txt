find_package(fmt REQUIRED)
find_package(absl REQUIRED)
unspool_layer(base LINKS fmt::fmt absl::flat_hash_map absl::flat_hash_set absl::btree absl::strings
                         Threads::Threads)
target_compile_definitions(unspool_base PUBLIC UNSPOOL_VERSION="${PROJECT_VERSION}")
