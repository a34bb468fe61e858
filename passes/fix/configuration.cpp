#include "passes/fix/configuration.h"

#include <clang/AST/TypeLoc.h>
#include <llvm/Support/Regex.h>

#include "passes/ast/places.h"
#include "passes/input/lexing.h"

namespace clshrink::passes {

using namespace clang;

namespace {

// A number, an operator or a built-in type: nothing that could jump, assign or name a variable.
bool is_inert(StringRef word) {
  static const llvm::Regex inert(
      R"(^(\.?[0-9].*|[-+*/%&|^~!<>()]|<<|>>|(u?(char|short|int|long)|half|float|double|unsigned|size_t)[0-9]*)$)");
  return inert.match(word);
}

}  // namespace

Configuration::Configuration(const Program& program, const std::string& text, const std::string& definitions)
    : program_(program), text_(text) {
  bool is_in_directive = false;
  for_each_lexeme(text, program.tree().getLangOpts(), [&](const Lexeme& lexeme) {
    const auto& [space, word, offset, kind, starts_line] = lexeme;
    if (starts_line) is_in_directive = kind == tok::hash;
    if (is_in_directive) starts_line ? directives_.push_back({{}, offset}) : directives_.back().words.push_back(word);
    if (kind != tok::raw_identifier) return;
    words_.push_back({word, offset});
    extents_.try_emplace(word, single_token(offset)).first->second.end = offset + 1;
  });
  std::erase_if(directives_, [](const Directive& directive) { return directive.words.empty(); });
  find_branches();
  find_macros(definitions);
  for (const auto* name : program.all<TypedefNameDecl>())
    if (may_change(name)) types_.insert(name->getName());
}

void Configuration::find_branches() {
  std::vector<Index> open;  // nowhere for an include guard
  for (auto directive = directives_.begin(); directive != directives_.end(); ++directive) {
    const std::string& name = directive->words.front();
    if ((name.starts_with("el") || name == "endif") && !open.empty()) {
      branches_.push_back({open.back(), directive->offset});
      open.pop_back();
    }
    if (!name.starts_with("if") && !name.starts_with("el")) continue;
    const bool is_guard = name == "ifndef" && directive + 1 != directives_.end() &&
                          directive[1].words == std::vector<std::string>{"define", directive->words.back()};
    open.push_back(is_guard ? Span::nowhere : directive->offset);
  }
}

void Configuration::find_macros(const std::string& definitions) {
  std::vector<std::vector<std::string>> macros;  // each with its name first
  const auto add = [&](const std::vector<std::string>& words, bool is_chosen) {
    if (words.size() < 2 || words[0] != "define") return;
    macros.emplace_back(words.begin() + 1, words.end());
    if (is_chosen) macros_.insert(words[1]);
  };
  for (const Token& line : lex(definitions)) add(directive_words(line), true);
  for (const auto& [words, offset] : directives_) add(words, words.size() > 1 && is_chosen_by_branch(words[1], offset));

  for (const std::vector<std::string>& macro : macros) {
    const auto is_code = [&](const std::string& word) { return !is_inert(word) && !macros_.contains(word); };
    if (macros_.contains(macro.front()) && llvm::any_of(llvm::drop_begin(macro), is_code))
      code_macros_.insert(macro.front());
  }
  // A macro that uses one of these changes with it.
  for (llvm::StringSet<>* names : {&macros_, &code_macros_}) {
    const auto is_named = [&](const std::string& word) { return names->contains(word); };
    for (bool has_grown = true; std::exchange(has_grown, false);) {
      for (const std::vector<std::string>& macro : macros)
        has_grown |= llvm::any_of(macro, is_named) && names->insert(macro.front()).second;
      const std::size_t known = names->size();
      if (names == &macros_) add_chosen_enumerators();
      has_grown |= names->size() > known;
    }
  }
}

// An enumerator with no value of its own follows those before it.
void Configuration::add_chosen_enumerators() {
  for (const auto* enumeration : program_.all<EnumDecl>()) {
    const Index begin = offset_of(program_, enumeration->getBeginLoc());
    for (const EnumConstantDecl* enumerator : enumeration->enumerators())
      if (has_macro({begin, bytes_of(program_, enumerator).end})) macros_.insert(enumerator->getName());
  }
}

// A name that is used outside the branch that defines it has another definition, or none, under other options.
bool Configuration::is_chosen_by_branch(StringRef name, Index offset) const {
  return llvm::any_of(branches_, [&](Span branch) {
    return branch.holds(single_token(offset)) && !branch.holds(extents_.lookup(name));
  });
}

llvm::ArrayRef<Configuration::Word> Configuration::words_in(Span bytes) const {
  if (!bytes.valid()) return {};
  const auto at = [&](Index offset) {
    return std::ranges::lower_bound(words_, offset, {}, &Word::offset) - words_.begin();
  };
  return {words_.data() + at(bytes.begin), words_.data() + at(bytes.end)};
}

bool Configuration::mentions(Span bytes, const llvm::StringSet<>& words) const {
  return llvm::any_of(words_in(bytes), [&](const Word& word) { return words.contains(word.text); });
}

std::size_t Configuration::count_mentions(Span bytes, StringRef word) const {
  return static_cast<std::size_t>(std::ranges::count(words_in(bytes), word, &Word::text));
}

std::vector<std::string> Configuration::conditionals_in(Span bytes) const {
  std::vector<std::string> names;
  for (auto directive = std::ranges::lower_bound(directives_, bytes.begin, {}, &Directive::offset);
       bytes.valid() && directive != directives_.end() && directive->offset < bytes.end; ++directive) {
    const std::string& name = directive->words.front();
    if (name.starts_with("if") || name.starts_with("el") || name == "endif") names.push_back(name);
  }
  return names;
}

bool Configuration::straddles_branch(Span bytes) const {
  int depth = 0;
  for (const std::string& name : conditionals_in(bytes)) {
    if (!name.starts_with("if") && depth == 0) return true;
    depth += name.starts_with("if") ? 1 : name == "endif" ? -1 : 0;
  }
  return depth != 0;
}

Span Configuration::hidden_hint_before(Index loop) const {
  const llvm::ArrayRef<Word> before = words_in({0, loop});
  if (before.empty()) return {};
  const Word& last = before.back();
  if (last.text != "endif") {
    const bool is_apart = text_.slice(last.offset, loop).find_first_of(";{}:") != StringRef::npos;
    const bool ends_directive = text_.substr(text_.rfind('\n', last.offset) + 1).ltrim(" \t").starts_with("#");
    return !is_apart && !ends_directive && macros_.contains(last.text) ? Span{last.offset, loop} : Span{};
  }
  const Index end = std::prev(std::ranges::lower_bound(directives_, loop, {}, &Directive::offset))->offset;
  // Back to the #if of the whole chain.
  Span chain{end, end};
  for (auto branch = branches_.rbegin(); branch != branches_.rend(); ++branch)
    if (branch->end == chain.begin && branch->valid()) chain.begin = branch->begin;
  return text_.slice(chain.begin, chain.end).contains_insensitive("unroll") ? chain : Span{};
}

Span Configuration::type_of(const NamedDecl* declared) const {
  if (declared->isImplicit() || !program_.tree().getSourceManager().isInMainFile(declared->getLocation())) return {};
  Span bytes = bytes_of(program_, {declared->getBeginLoc(), declared->getLocation()});
  // An array's sizes follow its name.
  const auto* variable = dyn_cast<DeclaratorDecl>(declared);
  const TypeSourceInfo* type = isa<TypedefNameDecl>(declared) ? cast<TypedefNameDecl>(declared)->getTypeSourceInfo()
                               : variable != nullptr && !isa<FunctionDecl>(variable) ? variable->getTypeSourceInfo()
                                                                                     : nullptr;
  if (type != nullptr && type->getTypeLoc().getEndLoc().isValid())
    bytes.end = std::max(bytes.end, bytes_of(program_, type->getTypeLoc().getEndLoc()).end);
  return bytes;
}

bool Configuration::may_change(const NamedDecl* declared) const {
  const Span type = type_of(declared);
  return type.valid() &&
         (has_macro(type) || mentions(type, types_) || is_chosen_by_branch(declared->getNameAsString(), type.begin));
}

bool Configuration::may_change(const Stmt* expression) const {
  // The index of a subscript does not affect the expression's type.
  if (const auto* element = dyn_cast<ArraySubscriptExpr>(expression)) return may_change(element->getBase());
  const NamedDecl* named = nullptr;
  if (const auto* reference = dyn_cast<DeclRefExpr>(expression)) named = reference->getDecl();
  if (const auto* member = dyn_cast<MemberExpr>(expression)) named = member->getMemberDecl();
  if (named != nullptr && may_change(named)) return true;
  if (isa<ExplicitCastExpr, CompoundLiteralExpr>(expression) || expression->children().empty() ||
      expression->getBeginLoc().isMacroID()) {
    const Span bytes = bytes_of(program_, expression->getSourceRange());
    if (has_macro(bytes) || mentions(bytes, types_)) return true;
  }
  return llvm::any_of(expression->children(), [&](const Stmt* child) { return child != nullptr && may_change(child); });
}

}  // namespace clshrink::passes
