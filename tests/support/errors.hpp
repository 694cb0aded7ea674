// Checks what an Error says.
#pragma once

#include <ptxx/emit/error.hpp>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers.hpp>

#include <vector>

namespace ptxx::inline testing {

/// Matches an `Error` by its kind, by parts of its message and optionally by its position.
class ErrorMatcher final : public Catch::Matchers::MatcherBase<Error> {
 public:
  ErrorMatcher(ErrorKind kind, std::vector<std::string> parts, std::optional<u64> position = std::nullopt);

  /// Also requires this `position()`.
  [[nodiscard]] ErrorMatcher at(u64 position) const;

  bool match(const Error& error) const override;
  std::string describe() const override;

 private:
  ErrorKind kind_;
  std::vector<std::string> parts_;
  std::optional<u64> position_;
};

/// For `CHECK_THROWS_MATCHES(call, Error, is_error(ErrorKind::length, "1000 keys", "999 values"))`.
template <class... Parts>
ErrorMatcher is_error(ErrorKind kind, const Parts&... parts) {
  return {kind, {std::string(parts)...}};
}

}  // namespace ptxx::inline testing
