// The passes for C++, in CUDA, HIP and C++ for OpenCL. Methods and overloads are cut as functions are.
#pragma once

namespace clshrink::passes {

class Program;
class Changes;

// scopes.cpp
void unwrap_namespaces(const Program& program, Changes& changes);
void remove_members(const Program& program, Changes& changes);
void simplify_classes(const Program& program, Changes& changes);
void unwrap_lambdas(const Program& program, Changes& changes);

// templates.cpp
void instantiate_templates(const Program& program, Changes& changes);
void resolve_types(const Program& program, Changes& changes);
void resolve_constants(const Program& program, Changes& changes);
void replace_types(const Program& program, Changes& changes);

// entries.cpp
void start_from_instance(const Program& program, Changes& changes);

// syntax.cpp
void remove_definitions(const Program& program, Changes& changes);
void remove_specifiers(const Program& program, Changes& changes);
void replace_objects(const Program& program, Changes& changes);
void shorten_lists(const Program& program, Changes& changes);

}  // namespace clshrink::passes
