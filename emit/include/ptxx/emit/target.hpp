// GPU architectures and PTX versions.
#pragma once

#include <compare>
#include <string>
#include <string_view>

namespace ptxx {

/// A PTX ISA version, as in `.version 7.8`.
struct PtxVersion {
  int major = 0;
  int minor = 0;

  friend constexpr auto operator<=>(PtxVersion, PtxVersion) = default;
};

/// A GPU architecture: `Target{9, 0}` is sm_90, and `Target{9, 0, 'a'}` is sm_90a. Newer ones compare greater.
class Target {
 public:
  constexpr Target(int major, int minor, char suffix = '\0') : major_(major), minor_(minor), suffix_(suffix) {}

  /// Reads a name such as "sm_90a". Throws a `configuration` error for anything else.
  static Target parse(std::string_view name);

  [[nodiscard]] constexpr int major() const { return major_; }
  [[nodiscard]] constexpr int minor() const { return minor_; }
  /// 'a' for an architecture's own features, 'f' for its family's, or '\0'.
  [[nodiscard]] constexpr char suffix() const { return suffix_; }
  /// The name that PTX uses, such as "sm_90a".
  [[nodiscard]] std::string name() const;
  /// The first PTX version that knows this target.
  [[nodiscard]] PtxVersion lowest_version() const;

  friend constexpr auto operator<=>(Target, Target) = default;

 private:
  int major_;
  int minor_;
  char suffix_;
};

inline constexpr Target sm_75{7, 5};
inline constexpr Target sm_80{8, 0};
inline constexpr Target sm_86{8, 6};
inline constexpr Target sm_89{8, 9};
inline constexpr Target sm_90{9, 0};
inline constexpr Target sm_90a{9, 0, 'a'};
inline constexpr Target sm_100{10, 0};
inline constexpr Target sm_120{12, 0};

}  // namespace ptxx
