// What the standard leaves free in reading and writing images.
#pragma once

#include "oracle/oclgrind_plugin/contents.h"

namespace clshrink::oracle::plugin {

// `pixels` is the worst doubt of the bytes that were read.
void follow_image_read(const Step& step, Doubt pixels, Findings& findings);
void follow_image_write(const Step& step, const Access& pixel, Contents& contents, Findings& findings);

}  // namespace clshrink::oracle::plugin
