// The one exception type of every layer.
#pragma once

#include <ptxx/emit/scalars.hpp>

#include <optional>
#include <stdexcept>
#include <string>

namespace ptxx {

/// What went wrong, broadly.
enum class ErrorKind : u8 {
  configuration,  ///< An option, launch shape or environment variable cannot be used.
  type,           ///< A signature or an element type does not match.
  length,         ///< Lengths do not match, or a range is outside its buffer.
  device,         ///< The driver or the device failed, or the wrong device was used.
  trace,          ///< A kernel's lambda broke a rule of the language.
  compile,        ///< PTX was refused by the parser, the driver or the simulator.
  out_of_memory,  ///< The device has too little memory left.
  data,           ///< A kernel found bad data. The device stays usable.
  fault,          ///< A kernel did something illegal.
};

/// Everything that ptxx throws. The message names the call, the offending value and the way out.
class Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, const std::string& message, std::optional<u64> position = std::nullopt)
      : std::runtime_error(message), kind_(kind), position_(position) {}

  [[nodiscard]] ErrorKind kind() const noexcept { return kind_; }
  /// For a data error, the lowest position at which a kernel found it.
  [[nodiscard]] std::optional<u64> position() const noexcept { return position_; }

 private:
  ErrorKind kind_;
  std::optional<u64> position_;
};

}  // namespace ptxx
