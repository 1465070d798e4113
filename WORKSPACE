workspace(name = "spirv_sieve")

load("//third_party:repositories.bzl", "spirv_sieve_repositories")

spirv_sieve_repositories()
