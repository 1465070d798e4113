# OSS-Fuzz also wants homepage, main_repo and primary_contact, which whoever applies must add.
language: c++
base_os_version: ubuntu-24-04
# The targets need libFuzzer's custom mutators.
fuzzing_engines:
  - libfuzzer
sanitizers:
  - address
  - undefined
architectures:
  - x86_64
