// One document, in each form that vendors take.
#pragma once

#include "reducer/commands/report/steps.h"

namespace clshrink {

// Only `title` and `block` may hold the user's or the compiler's text. Every format keeps those from being markup.
struct Document {
  struct Section {
    std::string heading;  // empty to go on under the previous one
    std::string prose, block;
    std::string language = "text";
  };
  std::string title;
  std::vector<Section> sections;
};

std::string as_markdown(const Document& document);
// Blocks are indented, which reads well as it is, and is code to a forum that takes Markdown.
std::string as_plain_text(const Document& document);
// A draft with no sender and no recipient.
std::string as_email(const Document& document, const std::vector<Attachment>& attachments);

std::string as_zip(const std::vector<Attachment>& files);

// The cost against the size, as a PNG file, since forums take no other kind of figure.
std::string plot_of(const GrowthLaw& law);

// What a report says.
Document document_for(const ReportData& data, const Steps& steps);

// Where this compiler's bugs are reported. Empty if we do not know it.
std::string tracker_for(const oracle::DeviceInfo& facts);

}  // namespace clshrink
