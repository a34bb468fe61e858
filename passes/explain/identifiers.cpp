// Tells the user's words from the language's. A word counts as the user's unless it is shown not to be.
#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include "passes/ast/places.h"
#include "passes/input/compiler.h"
#include "passes/input/lexing.h"
#include "passes/input/public_headers.h"

namespace clshrink::passes {

using namespace clang;

namespace {

using Kind = Fragment::Kind;

// Keywords and built-in macros, types and functions. Clang declares the functions only once they are named.
std::set<std::string> opencl_words(const std::vector<Lexeme>& lexemes, const Dialect& dialect) {
  static const llvm::Regex plain_word("^[A-Za-z0-9_]+$");
  std::set<std::string> known, doubtful;
  parse("", dialect, [&](ASTContext& tree) {
    for (const Lexeme& lexeme : lexemes) {
      if (lexeme.kind != tok::raw_identifier || !plain_word.match(lexeme.text)) continue;
      const IdentifierInfo& word = tree.Idents.get(lexeme.text);
      (word.getTokenID() != tok::identifier || word.hadMacroDefinition() ? known : doubtful).insert(lexeme.text);
    }
  });
  std::string probe;
  for (const std::string& word : doubtful) probe += word + ";\n";
  const Faults faults = parse("void __probe(void) {\n" + probe + "__end_of_probe;\n}\n", dialect);
  const auto is_undeclared = [&](const std::string& word) {
    return faults.contains(fmt::format("error: use of undeclared identifier '{}'", word));
  };
  // The lack of an error shows something only if Clang has read the whole probe.
  if (is_undeclared("__end_of_probe"))
    llvm::copy_if(doubtful, std::inserter(known, known.end()), std::not_fn(is_undeclared));
  return known;
}

// The name between the < at `at` and its >, if they follow "include". Else empty.
std::string header_name_at(const std::vector<Lexeme>& lexemes, std::size_t at) {
  if (at == 0 || lexemes[at - 1].text != "include" || lexemes[at].text != "<") return "";
  std::string name;
  while (++at < lexemes.size() && !lexemes[at].starts_line) name += lexemes[at].text;
  return name.ends_with('>') ? name.substr(0, name.size() - 1) : "";
}

PublicNames public_names_in(const std::vector<Lexeme>& lexemes, Options options) {
  options.definitions.clear();
  if (!language_for(options.extension).toolkit) return {.words = opencl_words(lexemes, {options})};
  std::set<std::string> headers;
  for (std::size_t at = 0; at < lexemes.size(); ++at) headers.insert(header_name_at(lexemes, at));
  headers.erase("");
  return find_public_names(headers, options);
}

struct Declared {
  std::map<std::string, Kind> names;
  std::set<Index> borrowed;  // where such a name is not the kernel's own, as in a call of the built-in length()
  std::set<Index> lanes;     // as the x of v.x
};

Declared declared_in(const Program& program) {
  Declared declared;
  const auto declare = [&](const NamedDecl* named) {
    const Kind kind = isa<FunctionDecl>(named) ? Kind::function : isa<TypeDecl>(named) ? Kind::type : Kind::variable;
    if (named->getIdentifier() != nullptr) declared.names.try_emplace(named->getName().str(), kind);
  };
  const SourceManager& sources = program.tree().getSourceManager();
  const auto written_at = [&](SourceLocation place) { return sources.getFileOffset(sources.getSpellingLoc(place)); };
  const auto borrow = [&](SourceLocation place) { declared.borrowed.insert(written_at(place)); };
  for (const auto* named : program.all<NamedDecl>()) {
    const auto* function = dyn_cast<FunctionDecl>(named);
    if (!named->getCanonicalDecl()->isFromASTFile() && (function == nullptr || !function->isMain())) declare(named);
    if (const TemplateParameterList* parameters = named->getDescribedTemplateParams())
      llvm::for_each(*parameters, declare);
  }
  for (const auto* function : program.all<FunctionDecl>()) llvm::for_each(function->parameters(), declare);
  for (const auto* label : program.all<LabelStmt>()) declared.names.try_emplace(label->getName(), Kind::other_name);
  for (const auto* lanes : program.all<ExtVectorElementExpr>())
    if (sources.isWrittenInMainFile(sources.getSpellingLoc(lanes->getAccessorLoc())))
      declared.lanes.insert(written_at(lanes->getAccessorLoc()));
  for (const auto* reference : program.all<DeclRefExpr>())
    if ((isa<FunctionDecl>(reference->getDecl()) && reference->getDecl()->isImplicit()) ||
        reference->getDecl()->isFromASTFile())
      borrow(reference->getLocation());
  for (const auto* member : program.all<MemberExpr>())
    if (member->getMemberDecl()->isFromASTFile() && member->getMemberLoc().isValid()) borrow(member->getMemberLoc());
  for (const auto* property : program.all<PseudoObjectExpr>()) borrow(property->getEndLoc());
  return declared;
}

// Words that are the language's because of where they stand.
class Surroundings {
 public:
  explicit Surroundings(std::set<std::string> public_headers) : public_headers_(std::move(public_headers)) {}

  bool is_reserved(const std::vector<Lexeme>& lexemes, std::size_t at) {
    static const llvm::Regex pragma_word(
        "^(OPENCL|EXTENSION|FP_CONTRACT|STDC|ON|OFF|DEFAULT|all|enable|disable|full|clang|loop|(no)?unroll(_count)?|"
        "vectorize(_width)?)$");
    static const llvm::Regex directive("^(define|undef|(el)?if(n?def)?|else|endif|include|line|pragma|error|warning)$");
    const auto before = [&](std::size_t back) { return at >= back ? lexemes[at - back].text : ""; };
    const Lexeme& lexeme = lexemes[at];
    if (lexeme.starts_line) in_directive_ = lexeme.kind == tok::hash, in_header_name_ = false;
    if (lexeme.kind == tok::l_paren && (attribute_depth_ > 0 || before(1).starts_with("__attribute")))
      ++attribute_depth_;
    if (lexeme.kind == tok::r_paren && attribute_depth_ > 0) --attribute_depth_;
    if (attribute_depth_ == 2) {
      return AttributeCommonInfo::getParsedKind(&names_.get(lexeme.text), nullptr, AttributeCommonInfo::AS_GNU) !=
             AttributeCommonInfo::UnknownAttribute;
    }
    if (!in_directive_) return false;
    if (before(1) == "#" && lexemes[at - 1].starts_line) {
      in_pragma_ = lexeme.text == "pragma";
      return directive.match(lexeme.text);
    }
    in_header_name_ |= public_headers_.contains(header_name_at(lexemes, at));
    return in_header_name_ || lexeme.text == "defined" || (in_pragma_ && pragma_word.match(lexeme.text));
  }

 private:
  std::set<std::string> public_headers_;
  IdentifierTable names_;
  int attribute_depth_ = 0;
  bool in_directive_ = false, in_pragma_ = false, in_header_name_ = false;
};

Kind kind_of_sign(const Lexeme& lexeme) {
  // As in extern "C", and in the constraints of inline assembly.
  static const llvm::Regex languages_string(R"(^"(C\+\+|memory|[=+&]*[A-Za-z])?"$)");
  if (languages_string.match(lexeme.text)) return Kind::common;
  if (lexeme.kind == tok::numeric_constant || (tok::isLiteral(lexeme.kind) && lexeme.text.ends_with('\'')))
    return Kind::number;
  return tok::getPunctuatorSpelling(lexeme.kind) != nullptr ? Kind::common : Kind::string;
}

}  // namespace

std::vector<Fragment> find_names(const FindNames& request) {
  std::vector<Lexeme> lexemes;
  for_each_lexeme(request.text, any_language(), [&](const Lexeme& lexeme) { lexemes.push_back(lexeme); });
  Dialect dialect{request.options};
  Declared declared;
  if (request.parses) {
    dialect = find_dialect(FindDialect{request.text, request.options});
    with_program(request.text, request.options, [&](const Program& program) { declared = declared_in(program); });
  }
  const PublicNames known = public_names_in(lexemes, dialect.options);

  std::vector<Fragment> fragments;
  Surroundings surroundings(known.headers);
  for (std::size_t at = 0; at < lexemes.size(); ++at) {
    const Lexeme& lexeme = lexemes[at];
    const bool is_reserved = surroundings.is_reserved(lexemes, at) || declared.lanes.contains(lexeme.offset);
    const auto own = declared.names.find(lexeme.text);
    const bool is_public =
        known.words.contains(lexeme.text) && (own == declared.names.end() || declared.borrowed.contains(lexeme.offset));
    Kind kind = Kind::common;
    if (lexeme.kind != tok::raw_identifier) {
      kind = kind_of_sign(lexeme);
    } else if (!is_reserved && !is_public) {
      kind = own != declared.names.end() ? own->second : Kind::other_name;
    }
    if (!lexeme.space.empty()) fragments.push_back({Kind::common, lexeme.space});
    fragments.push_back({kind, lexeme.text});
  }
  fragments.push_back({Kind::common, "\n"});
  return fragments;
}

}  // namespace clshrink::passes
