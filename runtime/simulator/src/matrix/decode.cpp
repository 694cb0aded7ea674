#include "matrix/decode.hpp"

#include "access/handlers.hpp"
#include "arithmetic/formats.hpp"
#include "arithmetic/lanewise.hpp"
#include "execute/handlers.hpp"
#include "matrix/handlers.hpp"

namespace ptxx::simulator {
namespace {

/// Makes the lanes wait for each other, with a vote because that orders no memory.
void gather_whole_warp(Builder& builder, bool in_warpgroup) {
  builder.require(builder.take(Modifier::sync) && builder.take(Modifier::aligned));
  const Slot unused = builder.temporary(false);
  builder
      .add(Flow::control, gather_warp, {builder.constant(all_lanes, false), mailbox_slot(false)},
           static_cast<u32>(WarpOperation::ballot))
      .results[0] = unused;
  builder.add(Flow::effect, require_whole_warp, {}, in_warpgroup ? 1 : 0);
}

std::span<const Operand> words_in(Builder& builder, std::size_t index, u32 count) {
  const Operand& operand = builder.operand(index);
  const std::span words = operand.kind == Operand::Kind::vector ? std::span{operand.items} : std::span{&operand, 1};
  if (words.size() != count) { builder.refuse("a vector has the wrong length for its shape"); }
  return words;
}

void decode_blocks(Builder& builder, bool loads) {
  builder.require(builder.take(Modifier::m8n8) && builder.type() == Type::b16);
  gather_whole_warp(builder, false);
  const u32 count = 1U << builder.require_one_of({Modifier::x1, Modifier::x2, Modifier::x4});
  const Address address = builder.address(builder.operand(loads ? 1 : 0), take_space(builder));
  std::array<Slot, max_sources> sources{address.base};
  std::array<Slot, max_results> results;
  for (u32 block = 0; const Operand& word : words_in(builder, loads ? 0 : 1, count)) {
    (loads ? results[block] : sources[1 + block]) =
        loads ? builder.destination(word, Type::b32) : builder.source(word, Type::b32);
    ++block;
  }
  Step& step = builder.add(Flow::effect, loads ? load_blocks : store_blocks, {}, builder.take(Modifier::trans) ? 1 : 0);
  step.sources = sources;
  step.results = results;
  step.offset = address.offset;
  step.access = {.space = address.space, .element_bytes = sizeof(u32), .count = 4};
  step.target = count;
}

bool is_float8(Type type) { return type == Type::e4m3 || type == Type::e5m2; }
bool is_byte(Type type) { return type == Type::s8 || type == Type::u8; }

ProductForm take_product_form(Builder& builder, u32 columns) {
  const Type sum = builder.type(0);
  const Type a = builder.type(1);
  const Type b = builder.type(2);
  const bool may_stay_half = (a == Type::f16 && b == a) || (is_float8(a) && is_float8(b));
  const bool floats = may_stay_half || (a == b && (a == Type::bf16 || a == Type::tf32));
  builder.require((floats && sum == Type::f32) || (may_stay_half && sum == Type::f16) ||
                  (is_byte(a) && is_byte(b) && sum == Type::s32));
  const u32 elements = 4U << builder.require_one_of({Modifier::k4, Modifier::k8, Modifier::k16, Modifier::k32});
  const u32 depth = elements * emit::bits_of(a) / 128;
  builder.require(depth == 1 || depth == 2);
  return {sum, a, b, static_cast<u8>(columns), static_cast<u8>(depth), !floats && builder.take(Modifier::satfinite)};
}

void stage_words(Builder& builder, std::span<const Operand> words, u32 first, Type type = Type::b32) {
  for (const Operand& word : words) {
    builder.add(Flow::effect, stage_word, {builder.source(word, type)}).target = first++;
  }
}

void add_product(Builder& builder, Handler handler, const ProductForm& form, std::initializer_list<Slot> sources) {
  builder.add(Flow::effect, handler, sources).offset = std::bit_cast<u64>(form);
  for (u32 index = 0; const Operand& word : words_in(builder, 0, form.sum_words())) {
    const Slot result = builder.destination(word, Type::b32);
    Step& step = builder.add(Flow::effect, deliver_word);
    step.results[0] = result;
    step.target = index++;
  }
}

void decode_mma(Builder& builder) {
  builder.require(builder.take(Modifier::m16n8) && builder.take(Modifier::row) && builder.take(Modifier::col) &&
                  builder.type(3) == builder.type(0));
  gather_whole_warp(builder, false);
  const ProductForm form = take_product_form(builder, 1);
  stage_words(builder, words_in(builder, 3, form.sum_words()), 0, form.sum == Type::f32 ? Type::f32 : Type::b32);
  stage_words(builder, words_in(builder, 1, form.a_words()), form.sum_words());
  stage_words(builder, words_in(builder, 2, form.b_words()), form.sum_words() + form.a_words());
  add_product(builder, multiply_in_warp, form, {});
}

u32 take_warpgroup_columns(Builder& builder) {
  constexpr u32 most = 32;
  for (u32 blocks = 1; blocks <= most; ++blocks) {
    if (builder.take(static_cast<Modifier>(static_cast<u32>(Modifier::m64n8) + blocks - 1))) { return blocks; }
  }
  builder.refuse("it needs a shape");
}

void decode_warpgroup_product(Builder& builder) {
  ProductForm form = take_product_form(builder, take_warpgroup_columns(builder));
  builder.require(form.depth == 2);
  form.a_is_shared = builder.operand(1).kind != Operand::Kind::vector;
  std::size_t next = 4;
  const auto next_setting_is = [&](i64 value) {
    builder.require(builder.operand(next).kind == Operand::Kind::integer);
    return builder.operand(next++).value == value;
  };
  if (form.sum != Type::s32) {
    const bool negates_a = next_setting_is(-1);
    form.negates = negates_a != next_setting_is(-1);
  }
  if (emit::bits_of(form.a) == 16) {
    form.transposes_a = form.a_is_shared && next_setting_is(1);
    form.transposes_b = next_setting_is(1);
  }
  stage_words(builder, words_in(builder, 0, form.sum_words()), 0);
  if (!form.a_is_shared) { stage_words(builder, words_in(builder, 1, form.a_words()), form.sum_words()); }
  add_product(builder, multiply_in_warpgroup, form,
              {form.a_is_shared ? builder.source(1, Type::b64) : Slot{}, builder.source(2, Type::b64),
               builder.source(3, Type::pred)});
}

void decode_wgmma(Builder& builder) {
  constexpr auto groups = static_cast<u32>(GroupKind::matrices);
  gather_whole_warp(builder, true);
  if (builder.take(Modifier::fence)) {
    builder.add(Flow::effect, fence_products);
  } else if (builder.take(Modifier::commit_group)) {
    builder.add(Flow::effect, commit_products);
    builder.add(Flow::effect, commit_group, {}, groups);
  } else if (builder.take(Modifier::wait_group)) {
    const Slot unfinished = builder.source(0, Type::u32);
    builder.require(unfinished.constant);
    builder.add(Flow::effect, wait_for_products, {unfinished});
    builder.add(Flow::effect, wait_for_groups, {unfinished}, groups);
  } else {
    builder.require(builder.take(Modifier::mma_async));
    builder.add(Flow::effect, join_warpgroup);
    decode_warpgroup_product(builder);
  }
}

/// Threads have as many registers as they use here.
void decode_register_limit(Builder& builder) {
  gather_whole_warp(builder, true);
  builder.add(Flow::effect, join_warpgroup);
  builder.require_one_of({Modifier::inc, Modifier::dec});
  builder.require(builder.source(0, Type::u32).constant);
}

std::optional<Type> float8_in_pair(Type pair) {
  if (pair != Type::e4m3x2 && pair != Type::e5m2x2) { return std::nullopt; }
  return pair == Type::e4m3x2 ? Type::e4m3 : Type::e5m2;
}

bool decode_float8_conversion(Builder& builder) {
  constexpr Operation narrow = lanewise([](f32 high, f32 low, u32 type) {
    return round_to_float8(high, static_cast<Type>(type)) << 8 | round_to_float8(low, static_cast<Type>(type));
  });
  constexpr Operation widen = lanewise([](u32 pair, u32 type) {
    const auto half_of = [&](u32 bits) {
      return u32{round_to_half(widen_float8(bits, static_cast<Type>(type)), 5, Rounding::nearest)};
    };
    return half_of(pair >> 8) << 16 | half_of(pair);
  });
  const std::optional<Type> to = float8_in_pair(builder.type(0));
  const std::optional<Type> from = float8_in_pair(builder.type(1));
  if (!to && !from) { return false; }
  builder.require(builder.take(Modifier::rn) && (to ? builder.type(1) == Type::f32 && builder.take(Modifier::satfinite)
                                                    : builder.type(0) == Type::f16x2));
  const Slot type = builder.constant(static_cast<u64>(to ? *to : *from));
  builder.assign(builder.operand(0),
                 to ? builder.apply(narrow, {builder.source(1, Type::f32), builder.source(2, Type::f32), type})
                    : builder.apply(widen, {builder.source(1, Type::b16), type}),
                 Type::b32);
  return true;
}

}  // namespace

bool decode_matrix(Builder& builder) {
  switch (builder.opcode()) {
    case Opcode::ldmatrix: decode_blocks(builder, true); break;
    case Opcode::stmatrix: decode_blocks(builder, false); break;
    case Opcode::mma: decode_mma(builder); break;
    case Opcode::wgmma: decode_wgmma(builder); break;
    case Opcode::setmaxnreg: decode_register_limit(builder); break;
    case Opcode::cvt: return decode_float8_conversion(builder);
    default: return false;
  }
  return true;
}

}  // namespace ptxx::simulator
