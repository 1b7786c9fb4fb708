server:
	name: shop
