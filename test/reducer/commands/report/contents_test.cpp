// What a report holds, what it must not, and that text stays text.
#include "reducer/commands/report/formats.h"
#include "reducer/commands/report/scrubber.h"
#include "test/support/report_fixture.h"

namespace clshrink::test {

TEST_CASE("backticks, markup and header-like lines stay text in every format") {
  const std::string block = "````\n# heading\n\nBcc: x@example.com\r\n--=_clshrink--\n<script>";
  const Document document{"`a` <b>*c* \xC3\xA9\r\nBcc: y@example.com", {{"Kernel", "", block, "c"}}};

  const std::string markdown = as_markdown(document);
  CHECK(markdown.starts_with("# \\`a\\` \\<b\\>\\*c\\* \xC3\xA9 Bcc: y\\@example.com\n"));
  CHECK(contains(markdown, "\n`````c\n````\n# heading\n"));
  CHECK(markdown.ends_with("<script>\n`````\n"));
  CHECK(as_plain_text(document).ends_with(
      "\n\n    ````\n    # heading\n\n    Bcc: x@example.com\n    --=_clshrink--\n    <script>\n"));

  const ReportFixture desk;
  desk.write("result/report/email.eml", as_email(document, {{"kernel.cl.txt", block}}));
  const std::string unpacked = desk.whole_report();
  CHECK(contains(unpacked, "header Subject: `a` <b>*c* \xC3\xA9 Bcc: y@example.com\n"));
  CHECK_FALSE(contains(unpacked, "header Bcc"));
  CHECK(contains(unpacked, "==> email.eml/kernel.cl.txt\n" + block));
}

TEST_CASE("a device's name and the options stay strings in the host program") {
  const std::string program =
      host_program({.options = parse_options("-DA=\\"), .facts = {{"device", "a\"\n?\?/{{b}}<"}}});
  CHECK(contains(program, R"(device_name = "a\"\012\?\?/{{b}}<";)"));
}

TEST_CASE("the tracker is that of the driver, whoever made the device") {
  CHECK(contains(tracker_for({{"platform", "Portable Computing Language"}, {"vendor", "GenuineIntel"}}), "pocl"));
  CHECK(contains(tracker_for({{"platform", "rusticl"}, {"vendor", "AMD"}}), "mesa"));
  CHECK(contains(tracker_for({{"platform", "Intel(R) OpenCL HD Graphics"}}), "intel-graphics-compiler"));
  CHECK(contains(tracker_for({{"compiler", "clang-15"}}), "llvm/llvm-project"));
  CHECK(tracker_for({{"platform", "Unheard-of"}}).empty());
}

TEST_CASE("paths, users and hosts are taken out of a log") {
  Result result{.files = {"/srv/big project/blur.cl", "/srv/big project/inc/tables.h"}};
  result.spec.target.worker = {"ssh", "ann@gpu-box", "clshrink-worker"};
  const Scrubber scrubber(result);
  CHECK(scrubber.text("/srv/big project/blur.cl:3: in inc/tables.h") == "kernel.cl:3: in header.h");
  CHECK(scrubber.text("cannot read FILE project") == "cannot read FILE PATH");
  CHECK(scrubber.text("too big") == "too big");
  CHECK(scrubber.text("/home/ann/acme/libigc.so.1(+0x12) [0x7f]") == "libigc.so.1(+0x12) [0x7f]");
  CHECK(scrubber.text(R"(cannot open C:\Users\Bo\acme.bin)") == "cannot open PATH");
  CHECK(scrubber.text("ann on gpu-box, GNU/Linux: a / b") == "USER on HOST, GNU/Linux: a / b");
}

TEST_CASE("an anonymous report keeps only what the failure needs, and says what that is") {
  ReportFixture desk;
  desk.environment = fake_driver();
  desk.write("zz_inc/zz_tables.h", R"(
    constant int zz_sbox[] = {7771, 7772, 7773, 7774};  // zz_comment
    constant int zz_needed[] = {5551, 5552, 5553};
    typedef struct zz_tag { float4 x; int length; } zz_Pair;
    enum zz_mode { zz_FAST };)");
  desk.write("zz_secret.cl", R"(
    #include "zz_tables.h"
    #pragma OPENCL EXTENSION cl_khr_fp64 : enable
    int guilty(int zz_unused);
    __attribute__((reqd_work_group_size(8, 1, 1))) kernel void zz_main(global zz_Pair *zz_data) {
      zz_again: printf("zz_string %d", zz_data->length);
      if (length(zz_data->x.x) > M_PI_F * zz_SCALE) goto zz_again;
      zz_data->length = guilty(zz_sbox[1] + zz_needed[zz_FAST]) + 123456;
    })");
  const std::string command = desk.compiler(
      "grep -q guilty $1 && grep -q 5552 $1 || exit 0\n"
      "echo \"LLVM ERROR: broken for $(id -un) on $(uname -n)\"; echo \"zz_rest of the log: $*\"; exit 1");
  desk.reduce_nothing({"zz_secret.cl", "--command", command, "--options=-Izz_inc -Dzz_SCALE=2 -D zz_KEY=zz_value -w"});
  desk.clshrink({"explain", "result"});
  desk.clshrink({"report", "result"});
  CHECK(contains(desk.whole_report(), "zz_main"));
  CHECK_FALSE(contains(desk.whole_report(), "zz_secret.cl:"));  // the vendor does not have that file

  const std::string output = desk.clshrink({"report", "result", "--anonymise"});
  for (const char* kept : {"the name guilty", "numbers in the code: 5552,", "holds much of your code"})
    CHECK(contains(output, kept));
  const std::string report = desk.whole_report();
  INFO(report);
  for (const std::string secret : {"zz_", "7772", "5551", "123456", "->length", "->x", desk.path().c_str()})
    CHECK_FALSE(contains(report, secret));
  for (const char* part :
       {"for USER on HOST", "cl_khr_fp64", "reqd_work_group_size", "length(", ".x)", "M_PI_F", "kernel.cl -w"})
    CHECK(contains(report, part));
  CHECK(contains(read(desk / "result/anonymous-names.json"), "zz_main"));
}

TEST_CASE("no report is left when the failure cannot be shown again") {
  ReportFixture desk;
  desk.environment = fake_driver("crash words=heat");
  desk.reduce_nothing({desk.write("k.cl", "kernel void brew(int heat) {}")});
  desk.clshrink({"report", "result"});
  desk.environment = fake_driver();
  CHECK(contains(desk.clshrink({"report", "result", "--anonymise"}, 3), "no report was written"));
  CHECK_FALSE(std::filesystem::exists(desk / "result/report"));
}

TEST_CASE("a folder with no reduction is refused") {
  const ReportFixture desk;
  for (const char* command : {"explain", "report"})
    CHECK(contains(desk.clshrink({command, "."}, 2), "holds no reduction"));
}

}  // namespace clshrink::test
