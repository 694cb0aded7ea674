#include "simulator/rig.hpp"

#include <ptxx/emit/error.hpp>
#include <ptxx/emit/text.hpp>

namespace ptxx::simulator::test {

std::string module_text(const Snippet& snippet) {
  return ".version 8.3\n.target " + snippet.target + "\n.address_size 64\n" + snippet.declarations + R"(
.visible .entry snippet(.param .u64 data, .param .u64 flag, .param .u64 fresh) {
  .reg .b32 %t, %b, %g, %s, %mine, %r<10>;
  .reg .b64 %data, %own, %flag, %fresh, %d<10>;
  .reg .pred %p<10>;
  .reg .b16 %h<10>;
  .reg .f32 %f<10>;
  .reg .b128 %q<2>;
  .shared .align 1024 .b32 tile[256];
  ld.param.u64 %data, [data]; ld.param.u64 %flag, [flag]; ld.param.u64 %fresh, [fresh];
  mov.u32 %t, %tid.x; mov.u32 %b, %ctaid.x; mov.u32 %g, %ntid.x; mad.lo.u32 %g, %b, %g, %t;
  mad.wide.u32 %own, %g, 4, %data; mov.u32 %s, tile; mad.lo.u32 %mine, %t, 4, %s;
)" + snippet.body +
         "\n  ret;\n}\n";
}

u64 Rig::upload(const std::vector<u32>& words) {
  const u64 address = machine.allocate(words.size() * sizeof(u32));
  machine.write(address, std::as_bytes(std::span{words}));
  return address;
}

std::vector<u32> Rig::download(u64 address, std::size_t words) {
  std::vector<u32> result(words);
  machine.read(address, std::as_writable_bytes(std::span{result}));
  return result;
}

void Rig::launch(const Program& program, std::string_view kernel, const Shape& shape,
                 const std::vector<u64>& addresses) {
  std::vector<const void*> arguments;
  arguments.reserve(addresses.size());
  for (const u64& address : addresses) { arguments.push_back(&address); }
  machine.launch(program, kernel, shape, arguments);
}

std::vector<u32> Rig::run(const Snippet& snippet) {
  const auto program = machine.load(emit::parse(module_text(snippet)));
  const u64 data = upload(std::vector<u32>(data_words));
  const u64 fresh = machine.allocate(data_words * sizeof(u32));
  launch(*program, "snippet",
         {.grid = {snippet.blocks, 1, 1}, .block = {snippet.threads, 1, 1}, .cluster = {snippet.cluster, 1, 1}},
         {data, upload(std::vector<u32>(64)), fresh});
  download(fresh, data_words);
  return download(data, data_words);
}

std::string Rig::finding(const Snippet& snippet) {
  try {
    run(snippet);
  } catch (const Error& error) { return error.what(); }
  return "";
}

}  // namespace ptxx::simulator::test
