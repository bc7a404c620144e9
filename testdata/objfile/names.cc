// Mangled names, and constructors that share their code.
namespace shop {
template <typename T>
struct Cart {
  __attribute__((noinline)) T total(T price) const { return price * 3; }
};
template struct Cart<int>;

struct Till {
  Till();
  int cash;
};
Till::Till() : cash(7) {}

int left(int n) { return n * 13; }
int right(int n) { return n * 13; }

__attribute__((noinline, used)) static int local(int n) { return n * 17; }
}  // namespace shop
