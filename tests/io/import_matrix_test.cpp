#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <iterator>
#include <random>
#include <sstream>

#include "ranvier/files.hpp"
#include "support/imports.hpp"

namespace ranvier::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;
using Cases = std::vector<std::pair<std::string, std::string>>;

std::string edgesOf(const std::string& text, ImportOptions options = {}) {
  const Scratch scratch;
  return importedEdges(scratch, scratch.write("m.txt", text), std::move(options));
}

void expectEdges(const Cases& cases) {
  for (const auto& [text, edges] : cases) EXPECT_EQ(edgesOf(text), edges) << text;
}

void expectRefusals(const Cases& cases) {
  for (const auto& [text, message] : cases) {
    EXPECT_THAT([&text = text] { edgesOf(text); }, ThrowsMessage<InputError>(HasSubstr(message)));
  }
}

TEST(DenseMatrix, RunsFromRowToColumnHoweverItIsLabelled) {
  const std::string named = "a,b,2 b,d,1.5";
  const std::string numbered = "0,1,2 1,3,1.5";
  expectEdges({
      {"0 2 0 0\n0 0 0 1.5\n0 0 0 0\n0 0 0 0\n", numbered},
      {"Weights\r\n0;2;0;0;;\r\n0;0;0;1,5;;\r\n;;;;;\r\n0;0;NaN;0;;\r\n0;0;0;0;;\r\n", numbered},
      {"0,1,2,3\n0,2,0,0\n0,0,0,1.5\n0,0,0,0\n0,0,0,0\n", numbered},
      {",0,1,2,3\n0,0,2,0,0\n1,0,0,0,1.5\n2,0,0,0,0\n3,0,0,0,0\n", numbered},
      {"a,b,c,d\n0,2,0,0\n0,0,0,1.5\n0,0,0,0\n0,0,0,0\n", named},
      {"a,0,2,0,0\nb,0,0,0,1.5\nc,0,0,0,0\nd,0,0,0,0\n", named},
      {"\"a\" \"b\" \"d\"\n\"a\" 0 2 0\n\"b\" 0 0 1.5\n\"d\" 0 0 0\n", named},
      {"cell\td\tb\ta\na\t\t2\t\nb\t1.5\t\t\nd\t\t\t\n", named},
      {",b,d\na,2,0\nb,0,1.5\nc,0,0\n", named},
      {"post/pre,a,b\nb,2,0\nd,0,1.5\n", named},
      {",,Muscle,\n,,b,d\nSensory,a,2,,a\n,b,,1.5,b\n,,b,d\n", named},
      {"touch,1,5\n1,2,3\n", "touch,1,5 1,2,3"},
      {"bodyId,7,8\n7,0,2\n8,0,0\n", "7,8,2"},
      {"0 0 0 0 0 0 0 0 2\n3 0 0 0 0 0 0 0 0\n", "r0,c8,2 r1,c0,3"},
  });
  ImportOptions options;
  options.format = ImportOptions::Format::kMatrix;
  EXPECT_EQ(edgesOf("0,2\n0,0\n", options), "0,1,2");
  options.rows = ImportOptions::Rows::kTargets;
  EXPECT_EQ(edgesOf("0,2\n0,0\n", options), "1,0,2");
}

TEST(DenseMatrix, OneThatIsCutShortOrRaggedIsRefused) {
  expectRefusals({
      {",a,b,c\na,0,1,0\nb,1,0",
       "m.txt:3: this row of the matrix has 2 entries, but should have 3; is the file cut short?"},
      {",a,b\na,0,1\na,1,0\n", "m.txt:3: two rows of the matrix have the label \"a\""},
      {",a,b\na,0,1\nb,n/a,0\n", "m.txt:3: \"n/a\" in column 2 is not a finite number"},
      {",a,b\na,0,1\nb,2,0\nTotal,2,1\n", "the last row, \"Total\", looks like a total"},
      {"0 3 4 5 6 7\n3 0 1 0 0 0\n4 0 0 0 0 0\n5 0 0 0 0 0\n6 0 0 0 0 0\n7 0 0 0 0 0\n",
       "first row and column hold ids?"},
      {",A,B\na,0,1\nb,2,0\n", "only in letter case"},
      {"a,b,c,d,e,f,g,h,i\n1,0,0,0,0,0,0,0,0\n", "with labels on one side only"},
      {"1 0 0 0 0 0 0 0 0\n1 0 0 0 0 0 0 0 x\n", "m.txt:2: \"x\" in column 9 is not a finite number"},
      {"0 0 0 0\n0 0 0 0\n0 0 0 0\n0 0 0 0\n", "there are no connections"},
  });
}

TEST(Matrices, AllFormatsOfARandomOneAgree) {
  std::mt19937 random(8);
  for (int round = 0; round < 10; ++round) {
    const std::size_t side = 4 + random() % 12;
    std::vector<std::vector<int>> matrix(side, std::vector<int>(side));
    std::vector<std::string> edges;
    std::string dense;
    std::string entries;
    std::string transposed;
    std::string centres;
    for (std::size_t row = 0; row < side; ++row) {
      dense += fmt::format(",{}", row + 1);
      centres += fmt::format("{} 0 0 0\n", row + 1);
    }
    for (std::size_t row = 0; row < side; ++row) {
      for (std::size_t column = 0; column < side; ++column) {
        if (random() % 3 > 0) continue;
        const int weight = matrix[row][column] = 1 + static_cast<int>(random() % 9);
        edges.push_back(fmt::format("{},{},{}", row + 1, column + 1, weight));
        entries += fmt::format("{} {} {}\n", row + 1, column + 1, weight);
      }
      dense += fmt::format("\n{},{}", row + 1, fmt::join(matrix[row], ","));
    }
    for (std::size_t column = 0; column < side; ++column, transposed += '\n') {
      for (const std::vector<int>& row : matrix) transposed += fmt::format(" {:.3e}", 1.0 * row[column]);
    }
    const std::string market =
        fmt::format("%%MatrixMarket matrix coordinate integer general\n{0} {0} {1}\n{2}", side, edges.size(), entries);
    for (const std::string& text : {dense, market, archived({{"weights.txt", transposed}, {"centres.txt", centres}})}) {
      std::istringstream found(edgesOf(text));
      EXPECT_THAT(std::vector<std::string>(std::istream_iterator<std::string>(found), {}),
                  testing::UnorderedElementsAreArray(edges));
    }
  }
}

TEST(Matrices, AnyDamagedTextIsRefusedOrGivesAModelThatReadsBack) {
  const std::array samples{",a,b,c\na,0,2,0\nb,0,0,1.5\nc,1,,0\n", "0 2 0 0\n0 0 0 1\n0 0 0 0\n1 0 0 0\n",
                           "%%MatrixMarket matrix coordinate real symmetric\n3 3 2\n2 1 4\n3 3 1\n",
                           "a b {'weight': 1}\nb c {}\n", "pre,post,weight,type\na,b,1,gap\n\"b\",c,2,S\n"};
  const std::string letters = "ab012.,; \t\n\r\"'#%{}-=";
  std::mt19937 random(9);
  const Scratch scratch;
  int imported = 0;
  for (int round = 0; round < 500; ++round) {
    std::string text = samples[round % samples.size()];
    for (auto edits = 1 + random() % 3; edits > 0; --edits) {
      const std::size_t place = random() % (text.size() + 1);
      const std::size_t removed = random() % 4;
      text.replace(place, removed, 1, letters[random() % letters.size()]);
    }
    try {
      importedEdges(scratch, scratch.write("m.txt", text));
    } catch (const InputError&) {
      continue;
    }
    ++imported;
    ImportOptions options;
    options.preset = ImportOptions::Preset::kFly;
    EXPECT_EQ(readModel(scratch.path("out/model.toml")).populations[0].names,
              readConnectome(scratch.path("m.txt"), options).network.populations[0].names)
        << text;
  }
  EXPECT_GT(imported, 50);
}

TEST(MatrixMarket, ReadsEveryKindWithRealValues) {
  const std::string pattern = "%MatrixMarket matrix coordinate pattern symmetric\n% a \"note\n\n3 3 2\n2 1\n3 3\n";
  expectEdges({
      {pattern, "2,1,1 1,2,1 3,3,1"},
      {archived({{"readme.html", "<b>"}, {"g.mtx", pattern}}), "2,1,1 1,2,1 3,3,1"},
      {compressed(archived({{"m/m_coord.mtx", "x"}, {"m/m.mtx", pattern}}, "ustar"), "gzip"), "2,1,1 1,2,1 3,3,1"},
      {"%%MatrixMarket matrix coordinate real general\n2 3 2\n1 3 .5\n2 1 0\n", "r1,c3,0.5"},
      {"%%MatrixMarket matrix array real general\n2 2\n0\n3\n4\n0\n", "2,1,3 1,2,4"},
      {"%%MatrixMarket matrix array real symmetric\n2 2\n0\n3\n4\n", "2,1,3 1,2,3 2,2,4"},
      {"%%MATRIXMARKET MATRIX ARRAY INTEGER SKEW-SYMMETRIC\n3 3\n0\n0\n5\n", "3,2,5 2,3,-5"},
  });
}

TEST(MatrixMarket, AHeaderIsNotBelievedBeyondItsEntries) {
  const std::string banner = "%%MatrixMarket matrix coordinate real general\n";
  expectRefusals({
      {banner + "99999999999 2 1\n1 1 1\n", "m.txt:2: the number of rows must be from 1 to"},
      {banner + "1000000000 1000000000 1\n1 1 1\n", "m.txt:2: the size is beyond the limit"},
      {banner + "1000000000 1000000000 9999999999999\n1 1 1\n",
       "m.txt:2: this line claims 9999999999999 entries, but there are 1"},
      {"%%MatrixMarket matrix array real general\n1000000 1000000\n1\n", "is the file cut short?"},
      {banner + "2 2 1\n1 1 1\n2 2 1\n", "m.txt:4: there are more than the 1 entries"},
      {banner + "2 2 1\n1 3 1\n", "m.txt:3: the column must be from 1 to 2"},
      {"%%MatrixMarket matrix coordinate complex hermitian\n", "complex numbers cannot be weights"},
  });
}

TEST(VirtualBrain, RunsFromColumnToRowWithDelaysFromLengths) {
  const std::string zip = archived({{"c/weights.txt.bz2", compressed("1 2 0\n3 0 0\n0 0 0\n", "bzip2")},
                                    {"__MACOSX/c/._weights.txt", "clutter"},
                                    {"c/tract_lengths.txt", "0 6 9\n6 0 9\n9 9 0\n"},
                                    {"c/centres.txt", "A 0 0 0\nB 1 1 1\n\"C,_1\" 2 2 2\n"}});
  const Scratch scratch;
  EXPECT_EQ(importedEdges(scratch, scratch.write("c.zip", zip)), "A,A,1,0.1 B,A,2,2 A,B,3,2");
  EXPECT_EQ(scratch.read("out/neurons.csv"), "name\nA\nB\n\"C,_1\"\n");
  EXPECT_THAT(scratch.read("out/summary.json"), HasSubstr("\"delays_raised\": 1"));
  EXPECT_EQ(edgesOf(archived({{"weights.txt", "0 2\n0 0\n"}, {"centres.txt", "A 0\nA 1\n"}})), "A_1,A_0,2");

  // The size of the first member stands in the directory, and again before its data.
  std::string lying = zip;
  lying.replace(lying.find("PK\1\2") + 24, 4, "\xF0\xFF\xFF\xFF");
  const std::string bomb = std::string(lying).replace(22, 4, "\xF0\xFF\xFF\xFF");
  expectRefusals({
      {zip.substr(0, zip.size() - 30), "is damaged or cut short"},
      {lying, "is damaged"},
      {bomb, "unpacks to more than the limit"},
      {archived({{"weights.txt", "0 2\n0 0\n"}, {"tract_lengths.txt", "1 1\n"}}),
       "tract_lengths.txt: has 1 rows and 2 columns"},
      {archived({{"a.csv", ""}, {"b.csv", ""}}), "holds 2 files; unpack it and import one"},
      {archived({{"[Content_Types].xml", ""}}), "is a spreadsheet"},
  });
}

}  // namespace
}  // namespace ranvier::test
