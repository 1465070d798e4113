// Slow headers that most files include; see tools/clang-with-pch.

#include <google/protobuf/arena.h>
#include <google/protobuf/arenastring.h>
#include <google/protobuf/extension_set.h>
#include <google/protobuf/generated_enum_reflection.h>
#include <google/protobuf/generated_message_reflection.h>
#include <google/protobuf/generated_message_tctable_decl.h>
#include <google/protobuf/generated_message_util.h>
#include <google/protobuf/message.h>
#include <google/protobuf/repeated_field.h>
#include <google/protobuf/unknown_field_set.h>

#include <algorithm>
#include <chrono>
#include <expected>
#include <filesystem>
#include <format>
#include <fstream>
#include <functional>
#include <map>
#include <ranges>
#include <set>
#include <thread>
#include <unordered_map>
#include <unordered_set>

// Tests are built without optimisation.
#ifndef __OPTIMIZE__
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#endif
