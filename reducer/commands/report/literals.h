// Stand-ins for the numbers and strings in a kernel.
#pragma once

#include <map>
#include <set>
#include <string>

namespace clshrink {

// For each that is not common, a small one with the same suffix. Integers keep their order, so that an index stays
// within its array, and the cases of a switch stay apart.
std::map<std::string, std::string> small_stand_ins(const std::set<std::string>& literals);

// A made-up number of about the same size. Empty if the size would give the number away.
std::string look_alike(const std::string& literal);

// A string with x for each letter of its words, or of only those that are not ordinary. Formats such as %d stay.
std::string without_words(const std::string& literal, bool keeps_ordinary_words);

// The number without its suffix, if it has so many digits that it would not turn up elsewhere by chance. Else empty.
std::string telling_digits(const std::string& literal);

}  // namespace clshrink
