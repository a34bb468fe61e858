// Every pass. Each lists changes and makes none; table.cpp gives them their names.
#pragma once

namespace clshrink::passes {

class Program;
class Changes;

// built_ins.cpp
void keep_built_ins(const Program& program, Changes& changes);

// declarations.cpp
void remove_unused_declarations(const Program& program, Changes& changes);
void remove_unused_code(const Program& program, Changes& changes);
void remove_kernels(const Program& program, Changes& changes);
void make_plain_function(const Program& program, Changes& changes);

// functions.cpp
void remove_functions(const Program& program, Changes& changes);
void empty_bodies(const Program& program, Changes& changes);
void make_kernels(const Program& program, Changes& changes);
void inline_functions(const Program& program, Changes& changes);

// results.cpp
void change_results(const Program& program, Changes& changes);

// statements.cpp
void remove_statements(const Program& program, Changes& changes);
void keep_one_branch(const Program& program, Changes& changes);
void unwrap_loops(const Program& program, Changes& changes);
void unwrap_blocks(const Program& program, Changes& changes);
void keep_effects(const Program& program, Changes& changes);

// stores.cpp
void store_early(const Program& program, Changes& changes);
void store_in_volatile(const Program& program, Changes& changes);
void isolate(const Program& program, Changes& changes);

// variables.cpp
void make_parameters(const Program& program, Changes& changes);
void replace_variables(const Program& program, Changes& changes);
void inline_variables(const Program& program, Changes& changes);
void cut_initialisers(const Program& program, Changes& changes);

// expressions.cpp
void keep_operands(const Program& program, Changes& changes);
void replace_by_values(const Program& program, Changes& changes);
void simplify_notation(const Program& program, Changes& changes);
void fold_constants(const Program& program, Changes& changes);
void lower_counts(const Program& program, Changes& changes);
void shorten_numbers(const Program& program, Changes& changes);

// types.cpp
void make_scalars(const Program& program, Changes& changes);
void split_aggregates(const Program& program, Changes& changes);
void merge_arrays(const Program& program, Changes& changes);
void inline_types(const Program& program, Changes& changes);

// text.cpp
void remove_qualifiers(const Program& program, Changes& changes);
void remove_directives(const Program& program, Changes& changes);
void remove_includes(const Program& program, Changes& changes);
void remove_lines(const Program& program, Changes& changes);
void remove_printed_lines(const Program& program, Changes& changes);
void remove_tokens(const Program& program, Changes& changes);

// The passes for C++, in CUDA, HIP and C++ for OpenCL. Methods and overloads are cut as functions are.
// cpp/scopes.cpp
void unwrap_namespaces(const Program& program, Changes& changes);
void remove_members(const Program& program, Changes& changes);
void unwrap_lambdas(const Program& program, Changes& changes);

// cpp/classes.cpp
void simplify_classes(const Program& program, Changes& changes);
void lift_nested_classes(const Program& program, Changes& changes);
void move_definitions_into_classes(const Program& program, Changes& changes);

// cpp/templates.cpp
void instantiate_templates(const Program& program, Changes& changes);
void resolve_types(const Program& program, Changes& changes);
void resolve_constants(const Program& program, Changes& changes);
void replace_types(const Program& program, Changes& changes);

// cpp/entries.cpp
void start_from_instance(const Program& program, Changes& changes);

// cpp/syntax.cpp
void remove_definitions(const Program& program, Changes& changes);
void remove_specifiers(const Program& program, Changes& changes);
void replace_objects(const Program& program, Changes& changes);
void shorten_lists(const Program& program, Changes& changes);

}  // namespace clshrink::passes
