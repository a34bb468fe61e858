// Templates compute types and numbers. These passes write down the results, so that the computing can go.
#include <llvm/ADT/StringExtras.h>

#include "passes/ast/function_parts.h"
#include "passes/ast/repairs.h"
#include "passes/passes.h"

namespace clshrink::passes {

using namespace clang;

namespace {

using Arguments = llvm::ArrayRef<TemplateArgument>;

// A function, class, variable or alias with template parameters, and all the places that must change with those.
class Template {
 public:
  Template(const Program& program, const NamedDecl* named, llvm::ArrayRef<Span> instantiations)
      : program_(program), tokens_(program.tokens()), named_(named), instantiations_(instantiations) {
    const Instances& found = program.instances();
    for (const Decl* declaration : named->redecls()) {
      const Index name = program.name(declaration);
      if (declaration->getDescribedTemplateParams() == nullptr || name == Span::nowhere) continue;
      heads_.push_back(declaration);
      llvm::append_range(instances, found.arguments.lookup(name));
      if (!is_partial()) uses_.set_union(found.uses.lookup(name));
    }
    for (const Index mention : is_partial() ? std::vector<Index>() : program.mentions(named->getNameAsString()))
      if (!found.resolved.contains(mention)) uses_.insert(mention);
  }

  // Removes the parameters from `first` to before `last`, and puts the instance's arguments where they are used.
  Rewrite without(unsigned first, unsigned last, Arguments instance) const {
    Rewrite rewrite;
    const bool is_all = first == 0 && last == parameters().size() && !is_partial();
    for (const Decl* head : heads_) {
      const TemplateParameterList& list = *head->getDescribedTemplateParams();
      const Span header = program_.span(list.getSourceRange());
      is_all ? rewrite.remove(header)
             : rewrite.add(remove_elements({program_.token(list.getLAngleLoc()), header.end}, first, last));
      for (unsigned at = first; at < last; ++at)
        rewrite.add(substitute(
            list.getParam(at), at < instance.size() ? instance[at] : TemplateArgument(),
            {is_all ? header.end : program_.span(list.getParam(at)).end, tokens_.item_at(program_.name(head)).end}));
    }
    for (const Index use : uses_) {
      const Span list = tokens_.angle_bracketed(use + 1);
      const auto instantiation =
          llvm::find_if(instantiations_, [&](Span whole) { return whole.holds(single_token(use)); });
      if (is_all && instantiation != instantiations_.end() && isa<FunctionDecl>(named_))
        rewrite.remove(*instantiation).need(program_.name(named_));
      if (!list.valid()) continue;
      is_all ? rewrite.remove(list)
             : rewrite.add(remove_elements(list, first, parameters()[last - 1]->isParameterPack() ? UINT_MAX : last));
      if (is_all && tokens_[use - 1] == "template") rewrite.remove(single_token(use - 1));
    }
    return rewrite;
  }

  llvm::ArrayRef<const NamedDecl*> parameters() const {
    return std::as_const(*named_->getDescribedTemplateParams()).asArray();
  }

  std::vector<Arguments> instances;

 private:
  bool is_partial() const {
    return isa<ClassTemplatePartialSpecializationDecl, VarTemplatePartialSpecializationDecl>(named_);
  }

  Rewrite remove_elements(Span list, std::size_t first, std::size_t last) const {
    const std::vector<Span> elements = tokens_.elements_of(list);
    if (first >= elements.size()) return {};
    return remove_element(tokens_, {elements[first].begin, elements[std::min(last, elements.size()) - 1].end});
  }

  // A pack can be replaced only if it has one element. Each "..." in its scope is then taken to expand it.
  Rewrite substitute(const NamedDecl* parameter, TemplateArgument argument, Span scope) const {
    if (argument.getKind() == TemplateArgument::Pack)
      argument = argument.pack_size() == 1 ? argument.getPackAsArray().front() : TemplateArgument();
    const std::string text = argument.isNull() ? "" : spell_in_full(program_.tree(), argument);
    Rewrite rewrite;
    for (Index token = scope.begin; scope.valid() && token < scope.end; ++token) {
      if (tokens_[token] == "..." && parameter->isParameterPack()) rewrite.remove(single_token(token));
      if (tokens_[token] == parameter->getName().str() && !llvm::is_contained({".", "->", "::"}, tokens_[token - 1]))
        rewrite.replace(single_token(token), text);
    }
    return rewrite;
  }

  const Program& program_;
  const Tokens& tokens_;
  const NamedDecl* named_;
  llvm::ArrayRef<Span> instantiations_;
  std::vector<const Decl*> heads_;
  llvm::SmallSetVector<Index, 4> uses_;
};

// template <class T> struct S;  template <class T> struct S<T *> {...};  ->  template <class T> struct S {...};
Rewrite make_primary(const Program& program, const ClassTemplatePartialSpecializationDecl* partial) {
  Rewrite rewrite = Rewrite().remove(program.tokens().angle_bracketed(program.name(partial) + 1));
  for (const Decl* primary : partial->getSpecializedTemplate()->redecls())
    rewrite.remove(program.tokens().item_at(program.name(primary)));
  return rewrite.need(program.name(partial));
}

// A pack's element is no place for one type or number.
bool is_expanded(const Program& program, Span span) { return program.tokens()[span.end] == "..."; }

}  // namespace

// template <class T, int n> T f(T a) {...}  f<int, 3>(1)  ->  int f(int a) {...}  f(1), or the same for one parameter
void instantiate_templates(const Program& program, Changes& changes) {
  constexpr std::size_t max_instances = 3;
  const std::vector<Span> instantiations = explicit_instantiations(program);
  for (const auto* named : program.all<NamedDecl>()) {
    if (named->getDescribedTemplateParams() == nullptr || !named->isCanonicalDecl()) continue;
    if (const auto* partial = dyn_cast<ClassTemplatePartialSpecializationDecl>(named))
      changes.offer(Risk::moderate, make_primary(program, partial));
    const Template generic(program, named, instantiations);
    const auto count = static_cast<unsigned>(generic.parameters().size());
    const Arguments first = generic.instances.empty() ? Arguments() : generic.instances.front();
    for (unsigned at = 0; at < count && count > 1; ++at) {
      const auto agrees = [&](Arguments other) {
        return at < first.size() && at < other.size() && other[at].structurallyEquals(first[at]);
      };
      changes.offer(llvm::all_of(generic.instances, agrees) ? Risk::slight : Risk::high,
                    generic.without(at, at + 1, first));
    }
    if (generic.instances.empty() && count > 0) changes.offer(Risk::slight, generic.without(0, count, {}));
    for (const Arguments instance : llvm::ArrayRef(generic.instances).take_front(count > 0 ? max_instances : 0))
      changes.offer(generic.instances.size() == 1 ? Risk::slight : Risk::high, generic.without(0, count, instance));
  }
}

// typename traits<T>::value_type  ->  float
void resolve_types(const Program& program, Changes& changes) {
  constexpr std::size_t max_meanings = 2;
  for (const auto& [span, meanings] : program.instances().types) {
    if (meanings.size() > max_meanings || is_expanded(program, span)) continue;
    for (const QualType type : meanings) {
      const std::string text = spell_in_full(program.tree(), type);
      const bool is_same = span.size() == 1 && program.tokens()[span.begin] == text;
      if (!is_same) changes.offer(meanings.size() == 1 ? Risk::slight : Risk::high, Rewrite().replace(span, text));
    }
  }
}

// config::block_size * sizeof(T)  ->  1024
void resolve_constants(const Program& program, Changes& changes) {
  constexpr Index max_tokens = 200;  // a long sum would be evaluated once for each term
  for (const auto& [span, expressions] : program.instances().integers) {
    if (span.size() > max_tokens || is_expanded(program, span)) continue;
    std::set<std::string> values;
    for (const Expr* expression : expressions) {
      Expr::EvalResult result;
      if (!expression->EvaluateAsInt(result, program.tree()) || result.Val.getInt().isNegative()) {
        values.insert("");
      } else {
        values.insert(expression->getType()->isBooleanType()
                          ? (result.Val.getInt() != 0 ? "true" : "false")
                          : with_needed_suffix(llvm::toString(result.Val.getInt(), 10)));
      }
      if (values.size() > 1) break;
    }
    if (values.size() == 1) changes.offer(Risk::slight, Rewrite().replace(span, *values.begin()));
  }
}

// holder<T *, 3>::type  ->  int, or T *
void replace_types(const Program& program, Changes& changes) {
  const Tokens& tokens = program.tokens();
  for (const auto& [span, meanings] : program.instances().types) {
    changes.offer(Risk::full, Rewrite().replace({span.begin, span.end + (is_expanded(program, span) ? 1 : 0)}, "int"));
    Index opening = span.begin;
    while (opening < span.end && tokens[opening] != "<") ++opening;
    for (const Span argument : tokens.elements_of(opening < span.end ? tokens.angle_bracketed(opening) : Span{}))
      changes.offer(Risk::high, Rewrite().keep_only(span, argument));
  }
}

}  // namespace clshrink::passes
