"""HowNet, the sememe knowledge base of Zhendong Dong and Qiang Dong, from the user's own copy."""
