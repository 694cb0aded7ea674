#include <ptxx/emit/outline.hpp>

#include "emit/samples.hpp"
#include "support/errors.hpp"

namespace ptxx::emit {
namespace {

const std::string outline_header = ".version 8.0\n.target sm_80\n.address_size 64\n";

TEST_CASE("an outline has each kernel's signature and needs, whatever its body holds") {
  for (const std::string body :
       {"", "\n{\n{\n}\n}\nmov.b64 {%r0, %r1}, %rd0;", "// }\r/* }\n{ { */ // ptxx: cooperative\n", ".pragma \"} //\";",
        "add.u32 %r0, 4 / 2, 1; /**/ /*/ } */", "no parser knows # this"}) {
    CAPTURE(body);
    std::string text = outline_header + ".global .u32 table[2] = {1, 2};\n.entry first() {";
    text += body;
    text += "} // ptxx: overlaps_previous\n// ptxx: cooperative\n.entry second(.param .f32 scale) .reqntid 64 { ret; }";
    const Module module = parse_outline(text);
    REQUIRE(module.functions.size() == 2);
    const Function& second = module.functions.back();
    CHECK((module.functions.front().is_defined && second.body.empty() && module.variables.size() == 1));
    CHECK((second.needs.cooperative && !second.needs.overlaps_previous));
    CHECK(second.parameters.at(0).type == Type::f32);
    CHECK(second.directives.at(0).values == std::vector<u32>{64});
  }
}

TEST_CASE("an outline names the line of what is unfinished") {
  for (const auto& [text, message] : {std::pair{".entry k()\n{ {\n} // }", "line 5: this '{' has no '}'"},
                                      {".entry k() {\n/* }", "line 5: the comment"},
                                      {".entry k() {\r\n\" }", "line 5: this string"},
                                      {".entry k() {\n\n}\n.frob", "line 7"}}) {
    CHECK_THROWS_MATCHES(parse_outline(outline_header + text), Error, is_error(ErrorKind::compile, message));
  }
}

}  // namespace
}  // namespace ptxx::emit
