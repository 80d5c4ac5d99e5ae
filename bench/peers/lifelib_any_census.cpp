// A soup census under a Generations or a long-range rule, from the parts that ship in the python-lifelib package. One
// thread. RULE and LAYERS are macros, and lifelib's code for that rule has to be generated first.
// Usage: lifelib_any_census SEED SOUPS. Prints counts, then soups a second.
#include <chrono>

#include "upattern.h"
#include "classifier.h"
#include "soup/hashsoup.h"

// One more layer holds the envelope.
using Universe = apg::upattern<apg::UTile<LAYERS + 1, LAYERS>, 16>;

// Runs until the population, sampled every 12 generations, has held still for a while.
static void settle(Universe& universe) {
    for (int last = -1, steady = 0, samples = 0; steady < 15 && samples < 5000; samples++) {
        universe.advance(0, 0, 12);
        int population = universe.totalPopulation();
        steady = population == last ? steady + 1 : 0;
        last = population;
    }
}

int main(int, char** argv) {
    apg::lifetree<uint32_t, LAYERS> tree(500);
    apg::base_classifier<LAYERS> classifier(&tree, RULE);
    std::map<std::string, int64_t> tally;
    long soups = atol(argv[2]);
    auto start = std::chrono::steady_clock::now();
    for (long i = 0; i < soups; i++) {
        Universe universe;
        auto layers = apg::hashsoup(argv[1] + std::to_string(i), "C1");
        universe.insertPattern(layers);
        settle(universe);
        universe.decache();
        universe.clearHistory();
        universe.advance(0, 1, 16);

        std::vector<apg::bitworld> ash(LAYERS + 1);
        universe.extractPattern(ash);
        classifier.census(tally, ash, nullptr, true);
    }
    std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    for (auto& [code, count] : tally) printf("%s %ld\n", code.c_str(), count);
    printf("%.0f soups/s\n", soups / taken.count());
}
