// Tells the user's words from the language's. A word counts as the user's unless it is shown not to be.
#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include "passes/ast/places.h"
#include "passes/input/compiler.h"
#include "passes/input/lexing.h"

namespace clshrink::passes {

using namespace clang;

namespace {

using Kind = Fragment::Kind;

struct Lexeme {
  std::string space;  // before it, with the comments gone
  std::string text;
  Index offset = 0;
  tok::TokenKind kind = tok::unknown;
  bool starts_line = false;
};

std::vector<Lexeme> lexemes_of(const std::string& text) {
  const LangOptions language = any_language();
  Lexer lexer({}, language, text.data(), text.data(), text.data() + text.size());
  lexer.SetCommentRetentionState(true);
  std::vector<Lexeme> lexemes;
  Lexeme next;
  Index done = 0;
  clang::Token raw;
  for (lexer.LexFromRawLexer(raw); raw.isNot(tok::eof); lexer.LexFromRawLexer(raw)) {
    const auto offset = static_cast<Index>(lexer.getBufferLocation() - text.data()) - raw.getLength();
    next.space += text.substr(done, offset - done);
    next.starts_line |= raw.isAtStartOfLine();
    done = offset + raw.getLength();
    if (raw.is(tok::comment)) {
      next.space += ' ';
    } else {
      lexemes.push_back({next.space, text.substr(offset, raw.getLength()), offset, raw.getKind(), next.starts_line});
      next = {};
    }
  }
  return lexemes;
}

// Keywords and built-in macros, types and functions. Clang declares the functions only once they are named.
std::set<std::string> languages_words(const std::vector<Lexeme>& lexemes, const Dialect& dialect) {
  std::set<std::string> known, doubtful;
  parse("", dialect, [&](ASTContext& tree) {
    for (const Lexeme& lexeme : lexemes) {
      if (lexeme.kind != tok::raw_identifier || !llvm::all_of(lexeme.text, llvm::isPrint)) continue;
      const IdentifierInfo& word = tree.Idents.get(lexeme.text);
      (word.getTokenID() != tok::identifier || word.hadMacroDefinition() || word.isFromAST() ? known : doubtful)
          .insert(lexeme.text);
    }
  });
  if (language_for(dialect.options.extension).toolkit) {
    llvm::copy_if(doubtful, std::inserter(known, known.end()), [](StringRef word) {
      return word.starts_with("__builtin_") || word.starts_with("__atomic_") || word.starts_with("__nv");
    });
    return known;
  }
  std::string probe;
  for (const std::string& word : doubtful) probe += word + ";\n";
  const Faults faults = parse("void __probe(void) {\n" + probe + "}\n", dialect);
  for (const std::string& word : doubtful)
    if (!faults.contains(fmt::format("error: use of undeclared identifier '{}'", word))) known.insert(word);
  return known;
}

struct Declared {
  std::map<std::string, Kind> names;
  std::set<Index> borrowed;  // where such a name means OpenCL's after all: the x of v.x, or a call of length()
};

Declared declared_in(const Program& program) {
  Declared declared;
  const auto declare = [&](const NamedDecl* named) {
    const Kind kind = isa<FunctionDecl>(named) ? Kind::function : isa<TypeDecl>(named) ? Kind::type : Kind::variable;
    if (named->getIdentifier() != nullptr) declared.names.try_emplace(named->getName().str(), kind);
  };
  const auto borrow = [&](SourceLocation place) {
    declared.borrowed.insert(
        program.tree().getSourceManager().getFileOffset(program.tree().getSourceManager().getSpellingLoc(place)));
  };
  for (const auto* named : program.all<NamedDecl>()) {
    const auto* function = dyn_cast<FunctionDecl>(named);
    if (!named->getCanonicalDecl()->isFromASTFile() && (function == nullptr || !function->isMain())) declare(named);
    if (const TemplateParameterList* parameters = named->getDescribedTemplateParams())
      llvm::for_each(*parameters, declare);
  }
  for (const auto* function : program.all<FunctionDecl>()) llvm::for_each(function->parameters(), declare);
  for (const auto* label : program.all<LabelStmt>()) declared.names.try_emplace(label->getName(), Kind::other_name);
  for (const auto* lanes : program.all<ExtVectorElementExpr>()) borrow(lanes->getAccessorLoc());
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
  explicit Surroundings(const Dialect& dialect) : includes_(dialect.includes) {}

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
    // The name of a header of the toolkit or the system.
    if (before(1) == "include" && lexeme.text == "<") {
      std::string line = "#include ";
      for (std::size_t end = at; end < lexemes.size() && !lexemes[end].starts_line; ++end) line += lexemes[end].text;
      in_header_name_ = StringRef(includes_).contains(line);
    }
    return in_header_name_ || lexeme.text == "defined" || (in_pragma_ && pragma_word.match(lexeme.text));
  }

 private:
  std::string includes_;
  IdentifierTable names_;
  int attribute_depth_ = 0;
  bool in_directive_ = false, in_pragma_ = false, in_header_name_ = false;
};

Kind kind_of_sign(const Lexeme& lexeme) {
  constexpr std::size_t longest_character = 4;  // '\n'
  if (lexeme.kind == tok::numeric_constant) return Kind::number;
  if (lexeme.kind == tok::char_constant && lexeme.text.size() <= longest_character) return Kind::number;
  return tok::getPunctuatorSpelling(lexeme.kind) != nullptr ? Kind::common : Kind::string;
}

}  // namespace

std::vector<Fragment> find_names(const FindNames& request) {
  const std::vector<Lexeme> lexemes = lexemes_of(request.text);
  Dialect dialect{request.options};
  Declared declared;
  if (request.parses) {
    dialect = find_dialect(FindDialect{request.text, request.options});
    with_program(request.text, request.options, [&](const Program& program) { declared = declared_in(program); });
  }
  // These are the user's words.
  dialect.options.definitions.clear();
  dialect.stand_ins.clear();
  for (const auto& line : lex(std::exchange(dialect.includes, "")))
    if (line.text.starts_with("#include <")) dialect.includes += line.text + '\n';
  const std::set<std::string> known = languages_words(lexemes, dialect);

  std::vector<Fragment> fragments;
  Surroundings surroundings(dialect);
  for (std::size_t at = 0; at < lexemes.size(); ++at) {
    const Lexeme& lexeme = lexemes[at];
    const bool is_reserved = surroundings.is_reserved(lexemes, at) || declared.borrowed.contains(lexeme.offset);
    const auto own = declared.names.find(lexeme.text);
    Kind kind = Kind::common;
    if (lexeme.kind != tok::raw_identifier) {
      kind = kind_of_sign(lexeme);
    } else if (!is_reserved) {
      kind = own != declared.names.end() ? own->second : known.contains(lexeme.text) ? Kind::common : Kind::other_name;
    }
    if (!lexeme.space.empty()) fragments.push_back({Kind::common, lexeme.space});
    fragments.push_back({kind, lexeme.text});
  }
  fragments.push_back({Kind::common, "\n"});
  return fragments;
}

}  // namespace clshrink::passes
