// Another product's library, which the fake driver cannot live with.
extern "C" void fake_rival_product() {}
