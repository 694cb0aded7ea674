// `print`, as a call to the driver's `vprintf`.
#include <ptxx/dsl/intrinsics/diagnostics.hpp>
#include <ptxx/dsl/memory/storage.hpp>

#include <fmt/format.h>

#include <algorithm>

#include "calls/call.hpp"

namespace ptxx::detail {
namespace {

// The driver ignores any more.
constexpr std::size_t max_printed_scalars = 32;

// A field's format, as `printf` spells it.
struct FieldFormat {
  std::string flags;
  char type = '\0';
};

FieldFormat parse_field(std::string_view field) {
  FieldFormat format;
  std::string_view rest = field;
  const auto take = [&](std::string_view allowed, std::size_t most) {
    const std::string_view taken = rest.substr(0, std::min(rest.find_first_not_of(allowed), most));
    rest.remove_prefix(taken.size());
    return taken;
  };
  if (!take(":", 1).empty()) {
    constexpr std::string_view digits = "0123456789";
    if (take("<>", 1) == "<") { format.flags += '-'; }
    format.flags += take("+ ", 1);
    format.flags += take("#", 1);
    format.flags += take(digits, 4);
    if (!take(".", 1).empty()) { (format.flags += '.') += take(digits, 3); }
    for (const char type : take("cdoxXaAeEfFgG", 1)) { format.type = type; }
  }
  if (!rest.empty()) {
    Builder::current().refuse(
        fmt::format("print cannot read the field {:?}; write {{}}, or such as {{:#06x}} or {{:8.3f}}", field));
  }
  return format;
}

void check_type(const FieldFormat& format, std::string_view allowed, std::string_view what) {
  if (format.type != '\0' && allowed.find(format.type) == std::string_view::npos) {
    Builder::current().refuse(fmt::format("print cannot write {} as '{}'", what, format.type));
  }
}

// Builds `printf`'s format and its list of arguments.
class Printout {
 public:
  void add_text(std::string_view text) {
    for (const char character : text) {
      if (character == '\0') { Builder::current().refuse("print cannot write a NUL character"); }
      format_.append(character == '%' ? 2 : 1, character);
    }
  }

  void add_field(const FieldFormat& format, const Printed& argument) {
    switch (argument.kind) {
      case Printed::Kind::text:
        check_type(format, "", "a string");
        if (format.flags.empty()) { return add_text(argument.text); }
        return add_conversion(format.flags, "s", text_address(argument.text));
      case Printed::Kind::pointer:
        check_type(format, "x", "a pointer");
        return add_value({"#" + format.flags, 'x'}, argument.value);
      case Printed::Kind::value: return add_value(format, argument.value);
    }
  }

  void write() const {
    Handle list = zeroed(Scalar::u64);
    if (!arguments_.empty()) {
      const Handle all = tuple_from(arguments_);
      const Address buffer = local(all.layout(), 1).address();
      store_to(buffer, all, all.layout().alignment(), {});
      list = Builder::current().compute(Scalar::u64, {Opcode::cvta, {Modifier::local}, {emit::Type::u64}},
                                        {convert_to(buffer.value, Scalar::u64)});
    }
    const std::array arguments{text_address(format_), list};
    emit_call(declare_vprintf(), arguments, parameter_named("$count", emit::Type::b32));
  }

 private:
  static emit::Variable parameter_named(std::string name, emit::Type type) {
    return {.name = std::move(name), .space = emit::Space::param, .type = type};
  }

  static std::string declare_vprintf() {
    std::string name = "vprintf";
    std::vector<emit::Function>& functions = Builder::current().module.functions;
    if (std::ranges::count(functions, name, &emit::Function::name) == 0) {
      functions.push_back(
          {.name = name,
           .is_kernel = false,
           .is_defined = false,
           .linkage = emit::Linkage::external,
           .results = {parameter_named("$count", emit::Type::b32)},
           .parameters = {parameter_named("$format", emit::Type::b64), parameter_named("$list", emit::Type::b64)}});
    }
    return name;
  }

  static Handle text_address(std::string_view text) {
    const std::string terminated{text};
    return generic_address(global_table(Scalar::u8, terminated.c_str(), terminated.size() + 1).address(), {});
  }

  void add_conversion(std::string_view flags, std::string_view conversion, Handle argument) {
    if (arguments_.size() == max_printed_scalars) {
      Builder::current().refuse(fmt::format("one print may write {} scalars; split it", max_printed_scalars));
    }
    format_ += fmt::format("%{}{}", flags, conversion);
    arguments_.push_back(argument);
  }

  void add_value(const FieldFormat& format, Handle value) {
    if (const std::optional<Scalar> half = value.layout().paired()) {
      value = reinterpret_as(value, Layout::array(*half, 2));
    }
    if (value.layout().is_scalar()) { return add_scalar(format, value); }
    for (std::size_t index = 0; index < value.layout().members().size(); ++index) {
      add_text(index == 0 ? "{" : ", ");
      add_value(format, member_of(value, index));
    }
    add_text("}");
  }

  void add_scalar(const FieldFormat& format, Handle value) {
    const Scalar scalar = scalar_in(value);
    check_type(format, is_float(scalar) ? "aAeEfFgG" : "cdoxX", name_of(scalar));
    if (is_float(scalar)) {
      return add_conversion(format.flags, std::string(1, format.type == '\0' ? 'g' : format.type),
                            convert_to(value, Scalar::f64));
    }
    if (scalar == Scalar::boolean && format.type == '\0') {
      const Handle yes = text_address("true");
      return add_conversion(format.flags, "s", choose(value, yes, text_address("false")));
    }
    if (format.type == 'c') { return add_conversion(format.flags, "c", convert_to(value, Scalar::i32)); }
    const bool decimal = format.type == '\0' || format.type == 'd';
    const char decimal_type = is_signed(scalar) ? 'd' : 'u';
    add_conversion(format.flags, fmt::format("ll{}", decimal ? decimal_type : format.type),
                   convert_to(decimal ? value : unsigned_bits(value), Scalar::u64));
  }

  std::string format_;
  std::vector<Handle> arguments_;
};

}  // namespace

void print_formatted(std::string_view format, std::span<const Printed> arguments) {
  const Builder& builder = Builder::current();
  Printout printout;
  std::size_t fields = 0;
  for (std::size_t brace = 0; (brace = format.find_first_of("{}")) != std::string_view::npos;) {
    printout.add_text(format.substr(0, brace));
    format.remove_prefix(brace);
    if (format.starts_with("{{") || format.starts_with("}}")) {
      printout.add_text(format.substr(0, 1));
      format.remove_prefix(2);
      continue;
    }
    const std::size_t end = format.find('}');
    if (end == 0 || end == std::string_view::npos) {
      builder.refuse("print's format has a brace without its partner; write {{ or }} for a brace itself");
    }
    if (fields < arguments.size()) { printout.add_field(parse_field(format.substr(1, end - 1)), arguments[fields]); }
    ++fields;
    format.remove_prefix(end + 1);
  }
  if (fields != arguments.size()) {
    builder.refuse(fmt::format("print's format has {} fields for {} arguments", fields, arguments.size()));
  }
  printout.add_text(format);
  printout.write();
}

}  // namespace ptxx::detail
