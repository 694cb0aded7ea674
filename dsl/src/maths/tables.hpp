// Written by generate_tables.py. Polynomials start with their constant term.
#pragma once

#include "maths/real.hpp"

namespace ptxx::detail::maths {

// clang-format off
// NOLINTBEGIN(modernize-use-std-numbers)
// log(2) in two parts
constexpr Table log_of_two{
    {0x1.62e43p-1, -0x1.05c61p-29},
    {0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56}};
// e^x = 1 + x P(x)
constexpr Table exp_series{
    {0x1p+0, 0x1.fffff4p-2, 0x1.555484p-3, 0x1.555e46p-5, 0x1.1242e6p-7, 0x1.66a652p-10},
    {0x1p+0, 0x1.000000000000cp-1, 0x1.555555555550ep-3, 0x1.555555554fc66p-5, 0x1.1111111122ad3p-7,
     0x1.6c16c1869b43ep-10, 0x1.a01a01469dbd3p-13, 0x1.a01993b908cd9p-16, 0x1.71dee35072881p-19,
     0x1.28b3215e39e61p-22, 0x1.aded5ab189d7dp-26}};
// log(e) in two parts
constexpr Table log_of_e{
    {0x1p+0, 0x0p+0},
    {0x1p+0, 0x0p+0}};
// log(1 + x) = x log(e) + x^2 P(x)
constexpr Table log_series{
    {-0x1p-1, 0x1.5555a6p-2, -0x1.00004ep-2, 0x1.9968eep-3, -0x1.54eb5ap-3, 0x1.28856ep-3, -0x1.0db55ep-3,
     0x1.ad3cccp-4, -0x1.72124cp-5},
    {-0x1.ffffffffffffbp-2, 0x1.55555555555c5p-2, -0x1.0000000000dccp-2, 0x1.9999999989434p-3, -0x1.55555553fd60ep-3,
     0x1.2492492a06957p-3, -0x1.0000007829d1cp-3, 0x1.c71c70e7cd13dp-4, -0x1.99996df9fff6ep-4, 0x1.745ce40bea339p-4,
     -0x1.55598592b465fp-4, 0x1.3b1fef6b88b2dp-4, -0x1.246394ed03e12p-4, 0x1.10119eb105ae7p-4, -0x1.fff25bd9954e3p-5,
     0x1.f2afce4933ed2p-5, -0x1.e99f897265b4bp-5, 0x1.9f8edd3588d3bp-5, -0x1.e09df36d5db59p-6, 0x1.07bdec32e2213p-7}};
// log2(2) in two parts
constexpr Table log2_of_two{
    {0x1p+0, 0x0p+0},
    {0x1p+0, 0x0p+0}};
// 2^x = 1 + x P(x)
constexpr Table exp2_series{
    {0x1.62e43p-1, 0x1.ebfbd4p-3, 0x1.c6af6ap-5, 0x1.3b3342p-7, 0x1.5f13d4p-10, 0x1.3e0792p-13},
    {0x1.62e42fefa39efp-1, 0x1.ebfbdff82c5a7p-3, 0x1.c6b08d704a11dp-5, 0x1.3b2ab6fb9f9dp-7, 0x1.5d87fe78a2142p-10,
     0x1.430913105e589p-13, 0x1.ffcbfc55913fdp-17, 0x1.62bfc3a1f0542p-20, 0x1.b52543d9b4dd4p-24,
     0x1.e62270ca4eb66p-28, 0x1.e946516fe5365p-32}};
// log2(e) in two parts
constexpr Table log2_of_e{
    {0x1.715476p+0, 0x1.4ae0cp-26},
    {0x1.71547652b82fep+0, 0x1.777d0ffda0d24p-56}};
// log2(1 + x) = x log2(e) + x^2 P(x)
constexpr Table log2_series{
    {-0x1.715476p-1, 0x1.ec7112p-2, -0x1.715518p-2, 0x1.2753ecp-2, -0x1.ebcf3ep-3, 0x1.abb5cap-3, -0x1.854c1cp-3,
     0x1.366604p-3, -0x1.0c3d02p-4},
    {-0x1.71547652b82fap-1, 0x1.ec709dc3a049ap-2, -0x1.71547652b9825p-2, 0x1.2776c50eee5abp-2, -0x1.ec709dc19f257p-3,
     0x1.a61762af2a7b2p-3, -0x1.7154770331fecp-3, 0x1.484b134d98d26p-3, -0x1.2776a55b2859ap-3, 0x1.0c9a5cd81877ep-3,
     -0x1.ec76a77f68e0dp-4, 0x1.c6a1599a65364p-4, -0x1.a5d4bdbdf5d6bp-4, 0x1.8880fc871525p-4, -0x1.714072422b0b1p-4,
     0x1.67b400f7ba86dp-4, -0x1.615593deefefap-4, 0x1.2c206024ca519p-4, -0x1.5b646410aab9bp-5, 0x1.7d8448a203a3dp-7}};
// log10(2) in two parts
constexpr Table log10_of_two{
    {0x1.344136p-2, -0x1.ec10cp-27},
    {0x1.34413509f79ffp-2, -0x1.9dc1da994fd21p-59}};
// 10^x = 1 + x P(x)
constexpr Table exp10_series{
    {0x1.26bb1cp+1, 0x1.535246p+1, 0x1.046f94p+1, 0x1.2bddaap+0, 0x1.15717p-1, 0x1.a313e6p-3},
    {0x1.26bb1bbb55516p+1, 0x1.53524c73cea79p+1, 0x1.0470591de2b47p+1, 0x1.2bd7609fd4911p+0, 0x1.1429ffd21f44ap-1,
     0x1.a7ed70a3b9b77p-3, 0x1.16e4deef1345dp-4, 0x1.41165b05b793cp-6, 0x1.4899ce64ae43p-8, 0x1.2f789816d3c07p-10,
     0x1.f79e62d468bd1p-13}};
// log10(e) in two parts
constexpr Table log10_of_e{
    {0x1.bcb7b2p-2, -0x1.5b235ep-27},
    {0x1.bcb7b1526e50ep-2, 0x1.95355baaafad3p-57}};
// log10(1 + x) = x log10(e) + x^2 P(x)
constexpr Table log10_series{
    {-0x1.bcb7b2p-3, 0x1.287abep-3, -0x1.bcb7d2p-4, 0x1.639ad8p-4, -0x1.2826c8p-4, 0x1.01a8dp-4, -0x1.d434f8p-5,
     0x1.7324b8p-5, -0x1.3e6c2ep-6},
    {-0x1.bcb7b1526e50ap-3, 0x1.287a7636f43cp-3, -0x1.bcb7b1526fca4p-4, 0x1.63c6277516cc8p-4, -0x1.287a7635cc219p-4,
     0x1.fc3fa61e9e69cp-5, -0x1.bcb7b2221ff6fp-5, 0x1.8b4df22c80633p-5, -0x1.63c601a90af8dp-5, 0x1.436e26a6cd4d1p-5,
     -0x1.287e1917945d1p-5, 0x1.11b6b41d1077ap-5, -0x1.fbee5e4bdbe42p-6, 0x1.d8a27ad3fddd1p-6, -0x1.bcae62a22472fp-6,
     0x1.b12817399c4e1p-6, -0x1.a93d8512af85cp-6, 0x1.68dbc13b2222ap-6, -0x1.a14b7e50778edp-7, 0x1.c9f08d8287ffbp-9}};
// e^x = 1 + x + x^2 P(x)
constexpr Table expm1_series{
    {0x1p-1, 0x1.555554p-3, 0x1.5554ecp-5, 0x1.1112f8p-7, 0x1.6d4952p-10, 0x1.9e337p-13},
    {0x1.0000000000005p-1, 0x1.5555555555537p-3, 0x1.5555555551f53p-5, 0x1.1111111119908p-7, 0x1.6c16c17fda425p-10,
     0x1.a01a01729e19p-13, 0x1.a019a42c564adp-16, 0x1.71de8b205bce7p-19, 0x1.28a5541e5193dp-22,
     0x1.ae6b6f993c298p-26}};
// sinh(x) = x + x^3 P(x^2)
constexpr Table sinh_series{
    {0x1.5554aap-3, 0x1.122ccp-7},
    {0x1.5555555555559p-3, 0x1.111111110f5b3p-7, 0x1.a01a01b072b03p-13, 0x1.71ddf698749adp-19, 0x1.af6244bda5932p-26}};
// cosh(x) = 1 + x^2 P(x^2)
constexpr Table cosh_series{
    {0x1p-1, 0x1.5554ep-5, 0x1.6d56eep-10},
    {0x1.000000000000dp-1, 0x1.555555554f813p-5, 0x1.6c16c1875f70bp-10, 0x1.a01991f69b017p-16, 0x1.28b48b7eb90ap-22}};
// tanh(x) = x + x^3 P(x^2)
constexpr Table tanh_series{
    {-0x1.555532p-2, 0x1.110704p-3, -0x1.b8389ep-5, 0x1.5211aap-6, -0x1.758f08p-8},
    {-0x1.55555555554ffp-2, 0x1.111111110ac9fp-3, -0x1.ba1ba1b5047e6p-5, 0x1.664f477a924fp-6, -0x1.226e162551935p-7,
     0x1.d6cf274bca3bep-9, -0x1.7d689bffd7e02p-10, 0x1.3365e7405f616p-11, -0x1.df5430221c255p-13,
     0x1.438e614d3db65p-14, -0x1.0da21378b17f2p-16}};
// log(2), whose first part times any exponent is exact
constexpr Table short_log_of_two{
    {0x1.62ep-1, 0x1.0bfbe8p-15},
    {0x1.62e42fefa38p-1, 0x1.ef35793c7673p-45}};
// 2/3 in two parts
constexpr Table two_thirds{
    {0x1.555556p-1, -0x1.555556p-26},
    {0x1.5555555555555p-1, 0x1.5555555555555p-55}};
// log((1 + x) / (1 - x)) = 2 x + 2/3 x^3 + x^5 P(x^2)
constexpr Table pow_series{
    {0x1.999a04p-2, 0x1.2450e8p-2, 0x1.dfedb6p-3},
    {0x1.9999999999b4fp-2, 0x1.24924924540f1p-2, 0x1.c71c7232dd907p-3, 0x1.745ce7f4fdef5p-3, 0x1.3b1f47aaba993p-3,
     0x1.0f775aff9a8ccp-3, 0x1.0e93ff2515155p-3}};
// pi/2 in three parts
constexpr Table half_pi{
    {0x1.921fb6p+0, -0x1.777a5cp-25, -0x1.ee59dap-50},
    {0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54, -0x1.f1976b7ed8fbcp-110}};
// sin(x) = x + x^3 P(x^2)
constexpr Table sin_series{
    {-0x1.555544p-3, 0x1.1106cap-7, -0x1.991e08p-13},
    {-0x1.5555555555547p-3, 0x1.111111110f576p-7, -0x1.a01a019bae1fbp-13, 0x1.71de351f8dc23p-19,
     -0x1.ae5e200221804p-26, 0x1.5d7e5aeb69d21p-33}};
// cos(x) = 1 + x^2 P(x^2)
constexpr Table cos_series{
    {-0x1p-1, 0x1.55554ap-5, -0x1.6c0c16p-10, 0x1.99df46p-16},
    {-0x1p-1, 0x1.5555555555549p-5, -0x1.6c16c16c14bf2p-10, 0x1.a01a019c2ab1ap-16, -0x1.27e4f7aa54c4dp-22,
     0x1.1ee9abf87a2edp-29, -0x1.8f8df1eb8ebecp-37}};
// tan(x) = x + x^3 P(x^2)
constexpr Table tan_series{
    {0x1.5554ccp-2, 0x1.11318ap-3, 0x1.b50cep-5, 0x1.93d01ep-6, 0x1.6b23b2p-9, 0x1.3a5a9cp-7},
    {0x1.55555555554cbp-2, 0x1.111111111abe9p-3, 0x1.ba1ba1b28745fp-5, 0x1.664f4a0208191p-6, 0x1.226e089914e4fp-7,
     0x1.d6da902e5fb22p-9, 0x1.7d4afbca6c047p-10, 0x1.38831a81e7381p-11, 0x1.cc33b8a252ce8p-13,
     0x1.2ae98ee0a708dp-13, -0x1.23dd486ac76d6p-15, 0x1.9760042c233b5p-14, -0x1.9af836478e715p-15,
     0x1.6e85821faee95p-16}};
// asin(x) = x + x^3 P(x^2)
constexpr Table asin_series{
    {0x1.5555c8p-3, 0x1.330208p-4, 0x1.747b28p-5, 0x1.8c44b2p-6, 0x1.595698p-5},
    {0x1.555555555539p-3, 0x1.333333336e7abp-4, 0x1.6db6db42806b1p-5, 0x1.f1c72c36a1c19p-6, 0x1.6e89f47de507dp-6,
     0x1.1c6bddd10b751p-6, 0x1.c6fe0fa6e9b2bp-7, 0x1.8ec0f49ad3a8ap-7, 0x1.abe10d77f57dcp-8, 0x1.3fe88c98ca386p-6,
     -0x1.09c03591f0359p-6, 0x1.0566f80477fbfp-5}};
// atan(x) = x + x^3 P(x^2)
constexpr Table atan_series{
    {-0x1.55553ep-2, 0x1.9991eap-3, -0x1.2420f8p-3, 0x1.c092bp-4, -0x1.58202ap-4, 0x1.da8692p-5, -0x1.fe4f4ep-6,
     0x1.651e56p-7, -0x1.d5422ap-10},
    {-0x1.5555555555525p-2, 0x1.99999999954b4p-3, -0x1.249249237c49ap-3, 0x1.c71c717f300f3p-4, -0x1.745d11a469ddap-4,
     0x1.3b13662d3fa96p-4, -0x1.110e4de0e67fcp-4, 0x1.e1bb815aa6e45p-5, -0x1.ae5dd46e35925p-5, 0x1.82d8d0a098c5fp-5,
     -0x1.599ed715f39fbp-5, 0x1.2c24208927bfp-5, -0x1.e9da52c5762fap-6, 0x1.6816900e2889fp-6, -0x1.c74905500a046p-7,
     0x1.d7566ba4bb2fcp-8, -0x1.79d54b73cd24cp-9, 0x1.b36ec1f6b5121p-11, -0x1.3ebe3eb29bb62p-13,
     0x1.bb2f11d3e60c3p-17}};
// The bits of 2/pi, after one word for its whole part
constexpr std::array<u32, 8> two_over_pi_32{
    {0x00000000, 0xa2f9836e, 0x4e441529, 0xfc2757d1, 0xf534ddc0, 0xdb629599, 0x3c439041, 0xfe5163ab}};
// The bits of 2/pi, after one word for its whole part
constexpr std::array<u64, 20> two_over_pi_64{
    {0x0000000000000000, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
     0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484, 0xe99c7026b45f7e41,
     0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7,
     0x4f463f669e5fea2d, 0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab}};
// erf(x) = x + x P(x^2)
constexpr Table erf_series{
    {0x1.06eba8p-3, -0x1.81273ep-2, 0x1.ce2cf2p-4, -0x1.b7f88cp-6, 0x1.54017p-8, -0x1.a3d7ecp-11, 0x1.4916f2p-14},
    {0x1.06eba8214db68p-3, -0x1.812746b0379b2p-2, 0x1.ce2f21a0408cfp-4, -0x1.b82ce311edfcfp-6, 0x1.565bccf7e086bp-8,
     -0x1.c02db01448dc3p-11, 0x1.f9a2b74cd420dp-14, -0x1.f4ca1fc819ca1p-17, 0x1.b97e3efb7a1a6p-20,
     -0x1.5bfe5665bfb31p-23, 0x1.d6e302580adf4p-27, -0x1.ab1339b14ba7cp-31}};
// erf(1 + x) = 1 - e^P(x)
constexpr Table erf_tail_series{
    {-0x1.d97fcp+0, -0x1.51c96ep+1, -0x1.afba8cp-1, -0x1.50370ap-5, 0x1.284268p-7, -0x1.2eda28p-10},
    {-0x1.d97fbf27aa2a2p+0, -0x1.51c9b0006c1a4p+1, -0x1.afabc11a31325p-1, -0x1.5477f0919c34bp-5,
     0x1.48c9d224161d2p-7, -0x1.033f379f42f2dp-9, 0x1.f1a7830737965p-13, 0x1.b9f012816977fp-16,
     -0x1.c9cbfb8480605p-16, 0x1.48a1ffe67ebd8p-17, -0x1.2ee1268585b51p-19, 0x1.3f8060a47badfp-22,
     0x1.09a973d190238p-27, -0x1.da5bd4a2ad179p-27, 0x1.b6eef5acabfa6p-29, -0x1.8e177e4230f29p-32,
     0x1.31ac3b2c41b3fp-36}};
// erfc(x) = e^(-x^2) (5/8 + P((x - 3) / (x + 3))) / (x + 9/16)
constexpr Table erfc_series{
    {0x1.9fe0dep-7, -0x1.694488p-4, -0x1.14439cp-7, 0x1.c6283ap-5, -0x1.c3da94p-5, 0x1.0b6b34p-5, -0x1.7c8f38p-7,
     0x1.45e85cp-10, 0x1.cd237ap-11, -0x1.199956p-12},
    {0x1.9fe0ddcb4feedp-7, -0x1.69448fa2dca32p-4, -0x1.144398704dfa1p-7, 0x1.c62ace4fa64a6p-5, -0x1.c3da1dc45896fp-5,
     0x1.0b4cfc02523ep-5, -0x1.7cb6823d46242p-7, 0x1.5720cf0f6e637p-10, 0x1.db8b52efac64fp-11,
     -0x1.95e407d656c59p-12, -0x1.977a64beaf4d9p-15, 0x1.02fa612454bbbp-14, 0x1.088225e0306cp-19,
     -0x1.4cadbd28359ddp-17, -0x1.24441e0f0fbddp-22, 0x1.cabadcaecec69p-20, 0x1.252d4f72e6767p-23,
     -0x1.389f1d5e3b918p-22, -0x1.4d9b047e488e1p-25, 0x1.34dfca79cd4ecp-25, 0x1.fb056334c263fp-29}};
// NOLINTEND(modernize-use-std-numbers)
// clang-format on

}  // namespace ptxx::detail::maths
