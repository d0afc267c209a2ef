mkdir packaging
cp -r "$CHECKOUT/packaging/kubernetes" packaging/
