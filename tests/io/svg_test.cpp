#include "io/svg.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "io/plot.hpp"

namespace ranvier::svg {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

std::string written(std::string_view text) {
  Picture picture(10, 10);
  picture.text({}, text);
  return picture.document();
}

TEST(Svg, MarkupInATextStaysText) {
  EXPECT_THAT(written("<script>&\"é"), HasSubstr(">&lt;script&gt;&amp;&quot;é</text>"));
}

TEST(Svg, WhatXmlForbidsIsReplaced) {
  EXPECT_THAT(written("a\x01z\n\xE9t\xC3"), HasSubstr(">a�z �t�</text>"));
  EXPECT_THAT(written("\xED\xA0\x80"), HasSubstr(">���</text>"));
  EXPECT_THAT(written("神🧠"), HasSubstr(">神🧠</text>"));
}

TEST(Svg, ALongTextIsCutBetweenCharacters) {
  EXPECT_EQ(shortened("éééééééééé", 10, 100), "éééééééééé");
  EXPECT_EQ(shortened("éééééééééé", 10, 30), "ééé…");
}

TEST(Plot, AxesEndOnRoundNumbersThatHoldTheData) {
  Picture picture(400, 300);
  const std::vector<Point> data{{0.02, 13}, {0.29, 96}};
  const Frame frame(picture, {0, 0, 400, 300}, "", {}, {}, data);
  EXPECT_NEAR(frame.at({0, 100}).x, frame.inside().left, 1e-9);
  EXPECT_NEAR(frame.at({0, 100}).y, frame.inside().top, 1e-9);
  EXPECT_THAT(picture.document(), AllOf(HasSubstr(">0.3<"), HasSubstr(">100<")));
}

TEST(Plot, OnePointOrNoneCanBeDrawn) {
  EXPECT_THAT(draw({.series = {{"a<b", {{2, 2}}}}}).document(), AllOf(Not(HasSubstr("nan")), HasSubstr("a&lt;b")));
  EXPECT_THAT(draw({}).document(), Not(HasSubstr("nan")));
}

}  // namespace
}  // namespace ranvier::svg
