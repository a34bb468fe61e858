// A stand-in for a Windows compiler that blows up. Usage: compiler.exe slow|hungry FILE [-DNAME=VALUE]
// It expands macros and unrolls marked loops. One of its passes then costs the square of the number of remainders.
#include <windows.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <sstream>
#include <string>
#include <vector>

namespace {

using Tokens = std::vector<std::string>;
std::map<std::string, Tokens> macros;
Tokens program;

Tokens tokens_of(const std::string& line) {
  std::string spaced;
  for (const char letter : line.substr(0, line.find("//")))
    spaced += std::isalnum(letter) != 0 || letter == '_' ? std::string{letter} : std::string{' ', letter, ' '};
  Tokens tokens;
  std::istringstream words(spaced);
  for (std::string word; words >> word;) tokens.push_back(word);
  return tokens;
}

// A macro's arguments only number the copies, so they need no care.
void expand(const Tokens& tokens) {
  for (const std::string& token : tokens) macros.contains(token) ? expand(macros[token]) : program.push_back(token);
}

// The only conditional is the #ifndef around a default, so the first definition wins.
void preprocess(std::istream& file) {
  for (std::string line, more; std::getline(file, line);) {
    while (line.ends_with('\\') && std::getline(file, more)) line += more;
    const Tokens tokens = tokens_of(line);
    if (line.starts_with("#define")) macros.try_emplace(tokens[2], tokens.begin() + 3, tokens.end());
    if (!line.starts_with("#define") && !line.starts_with("#if")) expand(tokens);
  }
}

double count(const std::string& wanted) {
  double total = 0, trips = 1;
  bool is_marked = false;
  std::vector<double> copies{1};  // of each open block
  for (std::size_t at = 0; at < program.size(); ++at) {
    const std::string& token = program[at];
    if (token == "unroll") is_marked = true;
    if (token == "<" && is_marked) trips = std::atof(program[at + 1].c_str()), is_marked = false;
    if (token == "{") copies.push_back(copies.back() * trips), trips = 1;
    if (token == "}") copies.pop_back();
    if (token == wanted) total += copies.back();
  }
  return total;
}

double cpu_seconds() {
  FILETIME unused, user;
  GetThreadTimes(GetCurrentThread(), &unused, &unused, &unused, &user);
  return user.dwLowDateTime / 1e7;
}

// Each pass has its own code, in a region of the profile of its own.
template <int number>
void pass(double seconds, double megabytes) {
  const double start = cpu_seconds();
  for (double done = 0, taken = 0; done < 1; done = (cpu_seconds() - start) / seconds) {
    for (; taken < done * megabytes; ++taken) std::fill_n(new char[1 << 20], 1 << 20, 1);
    for (int step = 0; step < 300'000; ++step) asm volatile("");
  }
  asm volatile("jmp 1f; .skip 65536; 1:");
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 3) return 2;
  if (const Tokens option = tokens_of(argc > 3 ? argv[3] : ""); option.size() == 4)
    macros[option[1].substr(1)] = {option[3]};
  std::ifstream file(argv[2]);
  preprocess(file);
  const double trouble = count("%") * count("%") / 1e5, is_slow = argv[1] == std::string("slow") ? 1 : 0;
  const struct {
    void (*run)(double, double);
    double seconds, megabytes;
  } passes[] = {{pass<0>, 0.04, 1},
                {pass<1>, 0.04 + count("+") / 2e4, 1},
                {pass<2>, 0.04, 1},
                {pass<3>, 0.01 + trouble * (0.3 + 2 * is_slow), 150 * trouble * (1 - is_slow)},
                {pass<4>, 0.04, 1}};
  for (const auto& [run, seconds, megabytes] : passes) run(seconds, megabytes);
}
