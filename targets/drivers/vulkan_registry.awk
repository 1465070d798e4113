# Turns Vulkan's vk.xml, which has one element a line, into the tables of vulkan_registry.cc.

function attribute(name) {
  if (!match($0, " " name "=\"[^\"]*\"")) return ""
  return substr($0, RSTART + length(name) + 3, RLENGTH - length(name) - 4)
}

function quoted(text) { return "\"" text "\"" }

# One row for each switch of a structure.
function switches(structure, provider,    count, names, at, holder, prefix, rows) {
  holder = structure
  if (structure == "VkPhysicalDeviceFeatures") {
    holder = "VkPhysicalDeviceFeatures2"
    prefix = "features."
    structure_type[structure] = "VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2"
  }
  count = split(members[structure], names, " ")
  for (at = 1; at <= count; at++) {
    rows = rows "{" quoted(names[at]) ", " quoted(provider) ", " structure_type[structure] \
      ", sizeof(" holder "), offsetof(" holder ", " prefix names[at] ")},\n"
  }
  return rows
}

/<type category="struct"/ {
  name = attribute("name")
  if (attribute("alias") != "") alias[name] = attribute("alias")
  has_switches = attribute("structextends") ~ /VkPhysicalDeviceFeatures2/ ||
    name ~ /^VkPhysicalDevice(Features|FloatControlsProperties)$/
  structure = has_switches ? name : ""
}
/<member/ && structure != "" && attribute("api") != "vulkansc" {
  if (attribute("values") != "") structure_type[structure] = attribute("values")
  if (/>VkBool32</ && match($0, /<name>[^<]*/)) {
    members[structure] = members[structure] " " substr($0, RSTART + 6, RLENGTH - 6)
  }
}
/^ *<\/type>/ { structure = "" }

/<extension / {
  is_usable = attribute("supported") ~ /(^|,)vulkan(,|$)/ && attribute("platform") == "" &&
    attribute("type") == "device"
  extension = is_usable ? attribute("name") : ""
  if (is_usable) {
    needs = attribute("depends")
    gsub(/[+,()]+/, " ", needs)
    extensions = extensions "{" quoted(extension) ", " quoted(attribute("promotedto")) ", " \
      quoted(needs) "},\n"
  }
}
/<type name=/ && extension != "" {
  name = attribute("name")
  if (name in alias) name = alias[name]
  if (name in members && !seen[extension, name]++) later = later switches(name, extension)
}
/<\/extension>/ { extension = "" }

/<spirv(extension|capability) / { spirv = attribute("name") }
/<enable / {
  enablers = enablers "{" quoted(spirv) ", " quoted(attribute("version") attribute("extension") \
    attribute("feature") (attribute("value") ~ /SUBGROUP/ ? attribute("value") : attribute("member"))) "},\n"
}

/<enum value=.* name="VK_FORMAT_/ {
  formats = formats "{" quoted(substr(attribute("name"), 11)) ", " attribute("name") "},\n"
}

END {
  print "constexpr Switch kSwitches[] = {"
  printf "%s", switches("VkPhysicalDeviceFeatures", "VK_VERSION_1_0")
  for (minor = 1; minor <= 4; minor++) {
    printf "%s", switches("VkPhysicalDeviceVulkan1" minor "Features", "VK_VERSION_1_" (minor < 2 ? 2 : minor))
  }
  print later "};"
  print "constexpr Extension kExtensions[] = {\n" extensions "};"
  print "constexpr Enabler kEnablers[] = {\n" enablers "};"
  print "constexpr NamedFormat kFormats[] = {\n" formats "};"
}
